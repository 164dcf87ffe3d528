package orders

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
)

// waitPoll is how soon a waiter notices what another instance has settled.
const waitPoll = 250 * time.Millisecond

// Await returns an order once it is final, or as it stands when enough is closed.
func (e *Engine) Await(ctx context.Context, orderID id.Order, enough <-chan struct{}) (Order, error) {
	final := make(chan Order, 1)
	e.waiters.join(orderID, final) // before the first read, or the news could fall between
	defer e.waiters.leave(orderID, final)
	poll := time.NewTicker(waitPoll)
	defer poll.Stop()

	for {
		order, err := e.reading.Do(ctx, orderID)
		if err == nil && order.ID == "" {
			err = fault.NotFound("order", orderID)
		}
		if err != nil || order.State.Final() {
			return order, err
		}
		select {
		case order = <-final:
			return order, nil
		case <-enough:
			return order, nil
		case <-ctx.Done():
			return order, ctx.Err()
		case <-poll.C:
		}
	}
}

// waiters passes this instance's final orders to the requests that wait for them.
type waiters struct {
	mu      sync.Mutex
	byOrder map[id.Order][]chan Order
}

func (w *waiters) join(order id.Order, final chan Order) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byOrder == nil {
		w.byOrder = map[id.Order][]chan Order{}
	}
	w.byOrder[order] = append(w.byOrder[order], final)
}

func (w *waiters) leave(order id.Order, final chan Order) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if others := slices.DeleteFunc(w.byOrder[order], func(c chan Order) bool { return c == final }); len(others) > 0 {
		w.byOrder[order] = others
	} else {
		delete(w.byOrder, order)
	}
}

func (w *waiters) tell(order Order) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, final := range w.byOrder[order.ID] {
		final <- order // it has room: an order becomes final once
	}
	delete(w.byOrder, order.ID)
}
