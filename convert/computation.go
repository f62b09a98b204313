package convert

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// A computation applies a batchFunc to several batches at once, and gives the results in the order of the input.
//
// Only the consumer reads the input. It starts a task, with a goroutine, for each batch, and takes the results of the
// oldest task. A task waits once it has one unread result, so a batch that explodes into many holds few of them.
// Errors come in their turn too, and so do not depend on the timing.
type computation struct {
	job    *job
	each   batchFunc
	in     array.RecordReader
	ctx    context.Context
	cancel context.CancelFunc

	memory    int64
	growth    int64 // what each task is taken to weigh beyond its batch
	mostTasks int
	shared    *cursor // of all tasks if they run one by one, and otherwise nil

	tasks  []*task           // oldest first
	weight int64             // of their batches
	rest   arrow.RecordBatch // the input's batch, while only its first rows have tasks
	taken  int               // how many those are
	ended  bool              // the input has no more batches
	inErr  error             // why, unless it was complete
}

// A task is the work on one batch of the input.
type task struct {
	weight  int64
	results chan taskResult
	err     error // set before results is closed
}

// A taskResult is a batch of the output, or else a row that is to be set aside.
type taskResult struct {
	batch  arrow.RecordBatch
	file   string
	place  origin.Place
	reason error
}

func (j *job) newComputation(each batchFunc, in array.RecordReader) *computation {
	c := &computation{job: j, each: each, in: in, memory: j.computing.Memory, mostTasks: j.computing.Threads + 1}
	if len(j.Reshape.Explode) > 0 {
		c.growth = resources.ExplodedBatch(c.memory)
	}
	c.ctx, c.cancel = context.WithCancel(j.ctx)
	switch {
	case j.steps.numbersRows: // How many rows come before a batch is known only once they have been computed.
		c.mostTasks = 1
		c.shared = new(cursor)
	case j.Text.Rejects != "":
		// The parser writes its own rejects as it is read, so reading equally far ahead keeps their order repeatable.
		const tasksWithRejects = 8
		c.mostTasks = tasksWithRejects
	}
	return c
}

// next returns a batch that the caller releases, or nil at the end.
func (c *computation) next() (arrow.RecordBatch, error) {
	for {
		c.startTasks()
		if len(c.tasks) == 0 {
			return nil, c.inErr
		}
		oldest := c.tasks[0]
		result, open := <-oldest.results
		switch {
		case !open && oldest.err != nil:
			return nil, oldest.err
		case !open:
			c.tasks = c.tasks[1:]
			c.weight -= oldest.weight
		case result.batch != nil:
			return result.batch, nil
		default:
			if err := c.job.source.(inferringSource).Reject(result.file, result.place, result.reason); err != nil {
				return nil, err
			}
		}
	}
}

// startTasks reads ahead as far as the threads and the memory allow.
func (c *computation) startTasks() {
	room := resources.ComputedInputs(c.memory)
	for !c.ended && len(c.tasks) < c.mostTasks && c.weight <= room {
		batch, weight, err := c.pull()
		if batch == nil {
			c.ended = true
			c.inErr = err
			return
		}
		t := &task{weight: weight + c.growth, results: make(chan taskResult, 1)}
		c.tasks = append(c.tasks, t)
		c.weight += t.weight
		go c.run(t, batch)
	}
}

// pull returns the input's next rows and their weight, or nil at the end. A batch with dictionaries or shared nulls may
// weigh far more than it takes, and any step may write those out. So a heavy one is cut.
func (c *computation) pull() (_ arrow.RecordBatch, weight int64, _ error) {
	if c.rest == nil {
		batch, err := batches.Pull(c.in)
		if batch == nil {
			return nil, 0, err
		}
		c.rest = batch
		c.taken = 0
	}
	from := c.taken
	rows := int(c.rest.NumRows())
	most := resources.ConvertedBatch(c.memory, int(c.rest.NumCols()))
	c.taken, weight = arrays.Cut(c.rest, from, rows, most)
	slice := arrays.Slice(c.rest, from, c.taken)
	if c.taken == rows {
		c.rest.Release()
		c.rest = nil
	}
	return slice, weight, nil
}

// run is a task's goroutine. It takes over the reference to the batch.
func (c *computation) run(t *task, batch arrow.RecordBatch) {
	defer close(t.results)
	defer fault.Recover(&t.err)
	defer batch.Release()
	at := c.shared
	if at == nil {
		at = new(cursor)
	}
	from := origin.Of(batch)
	at.File = from.File
	if c.job.Text.Rejects != "" {
		t.err = c.computeRejecting(t, batch, at)
		return
	}
	t.err = locate(c.each(batch, at, c.emitter(t)), from)
}

func (c *computation) emitter(t *task) emitFunc {
	return func(batch arrow.RecordBatch) error {
		batch.Retain()
		err := c.send(t, taskResult{batch: batch})
		if err != nil {
			batch.Release()
		}
		return err
	}
}

func (c *computation) send(t *task, result taskResult) error {
	select {
	case t.results <- result:
		return nil
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	}
}

// computeRejecting computes the stretches between a batch's bad rows. After a bad row it tries a short stretch, and
// doubles that while all goes well, which keeps the time linear however many rows are bad.
func (c *computation) computeRejecting(t *task, batch arrow.RecordBatch, at *cursor) error {
	const shortStretch = 16
	from := origin.Of(batch)
	rows := batch.NumRows()
	for start, length := int64(0), rows; start < rows; {
		end := min(start+length, rows)
		stretch := arrays.Slice(batch, int(start), int(end))
		err := c.computeWhole(stretch, at, c.emitter(t))
		stretch.Release()
		bad, isBadRow := errors.AsType[*fault.RowError](err)
		switch {
		case err == nil:
			start = end
			length *= 2
		case !isBadRow:
			return err
		case bad.Row > 0:
			length = bad.Row
		default:
			if err := c.send(t, taskResult{file: from.File, place: from.Place(int(start)), reason: err}); err != nil {
				return err
			}
			start++
			length = shortStretch
		}
	}
	return nil
}

// computeWhole emits and counts nothing if a row is bad. Rows that grow are emitted in parts, so they are tried first,
// which is all that it takes if they give a single batch.
func (c *computation) computeWhole(batch arrow.RecordBatch, at *cursor, emit emitFunc) error {
	var first arrow.RecordBatch
	parts := 0
	trial := *at
	err := c.each(batch, &trial, func(part arrow.RecordBatch) error {
		parts++
		if parts == 1 {
			part.Retain()
			first = part
		}
		return context.Cause(c.ctx)
	})
	if first != nil {
		defer first.Release()
	}
	switch {
	case err != nil:
		return err
	case parts > 1:
		return c.each(batch, at, emit)
	}
	*at = trial
	if first == nil {
		return nil
	}
	return emit(first)
}

// locate gives an error about a row of a batch its file, and its line or its row there.
func locate(err error, from origin.Origin) error {
	bad, isBadRow := errors.AsType[*fault.RowError](err)
	if !isBadRow || from.Place == nil {
		return err
	}
	place := from.Place(int(bad.Row))
	if place.Line > 0 {
		cause := fmt.Errorf("%w; %w sets bad records aside and goes on", err, setting.Rejects.To("FILE"))
		return &TextError{File: from.File, Line: place.Line, Err: cause}
	}
	bad.Row = place.Row
	return fault.Locate(err, from.File, 0)
}

// close waits for the tasks, and releases the input.
func (c *computation) close() {
	c.cancel()
	for _, t := range c.tasks {
		for result := range t.results {
			if result.batch != nil {
				result.batch.Release()
			}
		}
	}
	if c.rest != nil {
		c.rest.Release()
	}
	c.in.Release()
}
