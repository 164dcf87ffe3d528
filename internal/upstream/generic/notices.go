package generic

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
)

type webhook struct {
	Type optional[name] `json:"type"`
	Data struct {
		Reference  optional[name]    `json:"reference"`
		ResourceID optional[name]    `json:"resource_id"`
		Name       optional[name]    `json:"name"`
		Message    optional[message] `json:"message"`
	} `json:"data"`
}

// Notices implements upstream.Notifier.
func (s *supplier) Notices(_ context.Context, inbound upstream.Inbound) ([]upstream.Notice, error) {
	noticeID, err := s.webhookKeys.Verify(inbound.Header, inbound.Body, inbound.Now)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", upstream.ErrUnverified, err)
	}
	return readNotices(noticeID, inbound.Body), nil
}

func readNotices(noticeID string, body []byte) []upstream.Notice {
	var hook webhook
	if json.Unmarshal(body, &hook) != nil {
		return nil
	}
	notice := upstream.Notice{
		ID: noticeID, Type: string(hook.Type.value), Reference: id.Order(hook.Data.Reference.value),
		ResourceID: string(hook.Data.ResourceID.value), Name: strings.ToLower(string(hook.Data.Name.value)),
	}
	if received, err := hook.Data.Message.value.read(); err == nil && notice.Type == "sms.received" {
		notice.Message = &received
	}
	if notice == (upstream.Notice{ID: notice.ID, Type: notice.Type}) {
		return nil // it names nothing
	}
	return []upstream.Notice{notice}
}

// Acknowledgement implements upstream.Notifier.
func (*supplier) Acknowledgement() upstream.Acknowledgement { return upstream.Acknowledgement{} }
