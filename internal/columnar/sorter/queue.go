package sorter

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/parallel"
)

// A queue makes batches side by side, and hands them to deliver in their order, on the goroutine of its caller.
// A whole batch on one thread leaves no step serial, and keeps its rows in that thread's cache.
type queue struct {
	ctx       context.Context
	threads   int
	maxWeight int64                         // of the tasks under way, unless there is only one
	deliver   func(arrow.RecordBatch) error // takes the batch over

	tasks  []*task
	weight int64 // of tasks
}

// A task makes one batch in the background.
type task struct {
	weight  int64
	running *parallel.Group
	batch   arrow.RecordBatch
}

// A maker makes one batch of several, which it releases, on up to so many threads.
type maker func(batches []arrow.RecordBatch, threads int) (arrow.RecordBatch, error)

// add takes batches over, and starts a task once there is room for their weight. Meanwhile it delivers earlier ones.
func (q *queue) add(batches []arrow.RecordBatch, weight int64, makeBatch maker) error {
	var made arrow.RecordBatch // delivered last, so that the new task runs beside that
	for len(q.tasks) > 0 && (len(q.tasks) >= q.threads || q.weight+weight > q.maxWeight) {
		err := q.hand(made)
		if err == nil {
			made, err = q.pop()
		}
		if err != nil {
			releaseAll(batches)
			return err
		}
	}
	// Where memory allows fewer tasks than threads, each spreads its columns over several.
	together := int(min(max(q.maxWeight/max(weight, 1), 1), int64(q.threads)))
	threads := (q.threads + together - 1) / together
	t := &task{weight: weight, running: parallel.NewGroup(1)}
	t.running.Go(func() (err error) {
		t.batch, err = makeBatch(batches, threads)
		return err
	})
	q.tasks = append(q.tasks, t)
	q.weight += weight
	return q.hand(made)
}

// hand delivers a batch unless it is nil or the context has ended.
func (q *queue) hand(batch arrow.RecordBatch) error {
	err := context.Cause(q.ctx)
	switch {
	case batch == nil:
		return err
	case err != nil:
		batch.Release()
		return err
	}
	return q.deliver(batch)
}

// pop waits for the earliest task, and returns its batch.
func (q *queue) pop() (arrow.RecordBatch, error) {
	t := q.tasks[0]
	q.tasks[0] = nil
	q.tasks = q.tasks[1:]
	q.weight -= t.weight
	err := t.running.Wait()
	return t.batch, err
}

// finish delivers all the batches that are left.
func (q *queue) finish() error {
	for len(q.tasks) > 0 {
		batch, err := q.pop()
		if err != nil {
			return err
		}
		if err := q.hand(batch); err != nil {
			return err
		}
	}
	return nil
}

// discard waits for the tasks that are left, and releases their batches.
func (q *queue) discard() {
	for len(q.tasks) > 0 {
		if batch, err := q.pop(); err == nil {
			batch.Release()
		}
	}
}
