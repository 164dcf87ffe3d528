package batch_test

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/batch"
)

var (
	errBad     = errors.New("bad member")
	errBlocked = errors.New("lock timeout")
)

// rig runs members named "lane/name". Its first batch waits for start, so that others gather.
type rig struct {
	*batch.Batcher[string, string]
	start, unblock chan struct{}

	mu      sync.Mutex
	batches [][]string
	results map[string]error
}

func newRig() *rig {
	r := &rig{start: make(chan struct{}), unblock: make(chan struct{}), results: map[string]error{}}
	r.Batcher = batch.New(batch.Options[string, string]{
		Lane:      path.Dir,
		Blameless: func(err error) bool { return errors.Is(err, errBlocked) },
		Run: func(_ context.Context, members []string, shared bool) ([]string, error) {
			<-r.start
			r.mu.Lock()
			r.batches = append(r.batches, members)
			r.mu.Unlock()
			blocked := slices.ContainsFunc(members, func(m string) bool { return strings.HasPrefix(m, "blocked/") })
			switch {
			case slices.Contains(members, "a/bad"):
				return nil, errBad
			case slices.Contains(members, "a/panics"):
				panic("boom")
			case blocked && shared:
				return nil, errBlocked
			case blocked:
				<-r.unblock
			}
			return members, nil
		},
	})
	return r
}

func (r *rig) send(ctx context.Context, members ...string) {
	for _, member := range members {
		go func() {
			out, err := r.Do(ctx, member)
			if err == nil && out != member {
				err = errors.New("got another member's answer")
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.results[member] = err
		}()
		synctest.Wait()
	}
}

func (r *rig) run() {
	close(r.start)
	synctest.Wait()
}

func TestThoseWaitingTogetherShareABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		gone, leave := context.WithCancel(t.Context())
		r.send(t.Context(), "a/1", "a/2", "b/3")
		r.send(gone, "c/gone")
		leave()
		r.run()
		require.Equal(t, [][]string{{"a/1"}, {"a/2", "b/3"}}, r.batches)
		require.Equal(t, map[string]error{"a/1": nil, "a/2": nil, "b/3": nil, "c/gone": context.Canceled}, r.results)
	})
}

func TestABadMemberFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.send(t.Context(), "c/first", "a/good", "a/bad", "a/panics", "b/good")
		r.run()
		require.ErrorContains(t, r.results["a/panics"], "boom")
		delete(r.results, "a/panics")
		require.Equal(t, map[string]error{"c/first": nil, "a/good": nil, "a/bad": errBad, "b/good": nil}, r.results)
	})
}

func TestABlockedLaneStallsTheOthersOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.send(t.Context(), "c/first", "blocked/1", "a/1")
		r.run()
		before := len(r.batches)
		r.send(t.Context(), "blocked/2", "a/2")
		require.Equal(t, [][]string{{"a/2"}}, r.batches[before:])
		require.Equal(t, map[string]error{"c/first": nil, "a/1": nil, "a/2": nil}, r.results)

		close(r.unblock)
		synctest.Wait()
		require.Len(t, r.results, 5)
	})
}
