package google

import (
	"context"
	"iter"

	reseller "google.golang.org/api/reseller/v1"

	"github.com/holdfast/holdfast/internal/upstream"
)

const maxPage = 100

// list walks the pages of a listing. It ends with an error unless it saw them all.
func list(call *reseller.SubscriptionsListCall) iter.Seq2[*reseller.Subscription, error] {
	return func(yield func(*reseller.Subscription, error) bool) {
		followed := map[string]bool{}
		for {
			page, err := call.Do()
			// An empty listing has no subscriptions field, so only its kind tells it from junk.
			if err == nil && (page == nil || page.Kind != "reseller#subscriptions" || followed[page.NextPageToken]) {
				err = malformed("the reply is not the next page of subscriptions")
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, record := range page.Subscriptions {
				if !yield(record, nil) {
					return
				}
			}
			if page.NextPageToken == "" {
				return
			}
			followed[page.NextPageToken] = true
			call.PageToken(page.NextPageToken)
		}
	}
}

func (s *supplier) tenantSubscriptions(ctx context.Context, tenantID string) ([]*subscription, error) {
	var subs []*subscription
	for record, err := range list(s.api.Subscriptions.List().CustomerId(tenantID).MaxResults(maxPage).Context(ctx)) {
		if err != nil {
			return nil, err
		}
		sub, err := readSubscription(record)
		if err != nil {
			return nil, err
		}
		if sub.CustomerId != tenantID {
			return nil, malformed("the listing is of another tenant")
		}
		subs = append(subs, sub)
	}
	return subs, nil
}

// Resources leaves out free plans and terms that have run out.
func (s *supplier) Resources(ctx context.Context) iter.Seq2[upstream.Resource, error] {
	return func(yield func(upstream.Resource, error) bool) {
		// One odd record makes the listing incomplete, but must not hide the rest.
		var incomplete error
		for record, err := range list(s.api.Subscriptions.List().MaxResults(maxPage).Context(ctx)) {
			if err != nil {
				incomplete = err
				break
			}
			sub, err := readSubscription(record)
			if err != nil {
				incomplete = err
				continue
			}
			listed := sub.resource()
			listed.AutoRenews = sub.annual() && sub.renewalType() != renewCancel
			if s.live(sub) && !yield(listed, nil) {
				return
			}
		}
		if incomplete != nil {
			yield(upstream.Resource{}, s.unread(incomplete, upstream.Request{}).Err())
		}
	}
}

// Probe reads one subscription, and Google's signing keys if pushes are expected.
func (s *supplier) Probe(ctx context.Context) error {
	for _, err := range list(s.api.Subscriptions.List().MaxResults(1).Context(ctx)) {
		if s.failedWith(err, codeForbidden) {
			return upstream.Unavailable.Because(upstream.CodeUnauthorized,
				"Google forbids listing subscriptions: admin_email must be an administrator of a domain with a reseller contract").Err()
		}
		if err != nil {
			return s.failure(err, upstream.Request{}).Err()
		}
		break
	}
	if s.push.email == "" {
		return nil
	}
	_, err := s.push.fetchKeys(ctx)
	return err
}
