package events

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// Sealed returns the event, to be stored encrypted. Its readers see no difference.
func (d Draft) Sealed(box *secrets.Box) Draft {
	d.box = box
	return d
}

// stored returns what is kept of an event's data. Data is an object, and sealed data a string.
func (d Draft) stored(eventID string, data []byte) ([]byte, error) {
	if d.box == nil {
		return data, nil
	}
	return json.Marshal(d.box.Seal(eventID, data))
}

func (e Event) sealed() bool { return bytes.HasPrefix(e.Data, []byte(`"`)) }

// opened returns a stored event as it is shown.
func (e Event) opened(box *secrets.Box) (Event, error) {
	if !e.sealed() {
		return e, nil
	}
	var sealed []byte
	err := json.Unmarshal(e.Data, &sealed)
	if err == nil {
		e.Data, err = box.Open(string(e.ID), sealed)
	}
	if err != nil {
		return Event{}, fmt.Errorf("open event %s: %w", e.ID, err)
	}
	return e, nil
}
