package bucket

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/remote"
)

// PartSize is the size of an upload's first parts.
const PartSize = 8 << 20

// graceTime is for the requests that must be made even after a writer is cancelled.
const graceTime = 15 * time.Second

// An Upload makes one object, by Put alone or by Send for each part and then Complete. Any of them may be called again
// after a remote.TransientError. Where the object must not replace another, they may return ErrPrecondition.
type Upload interface {
	Put(ctx context.Context, data []byte) error
	Send(ctx context.Context, part Part) error
	Complete(ctx context.Context, parts int) error
	// Abort gives up the parts, if the service has a way to. None is under way.
	Abort(ctx context.Context)
}

// A Part is a range of an object, and is never empty.
type Part struct {
	Index  int
	Offset int64
	Data   []byte
	Last   bool
}

// A writer's fields belong to the goroutine that writes. Each part is sent by a goroutine of its own, which owns that
// part's bytes, and reports a failure by ending ctx.
type writer struct {
	*store
	target  object
	upload  Upload // nil once there is nothing to give up
	mark    string
	replace bool

	ctx     context.Context
	fail    context.CancelCauseFunc
	part    Part // the one that is being filled
	sending sync.WaitGroup
}

func (s *store) Create(ctx context.Context, name string, replace bool) (storage.Writer, error) {
	b, key, err := s.locate(name)
	o := object{bucket: b, name: location.Redact(name), key: key}
	if err != nil {
		return nil, o.named(err)
	}
	if o.isFolder() {
		return nil, fmt.Errorf("%s is a folder; name a file", o.name)
	}
	w := &writer{store: s, target: o, mark: rand.Text(), replace: replace}
	w.upload = b.NewUpload(key, w.mark, replace)
	w.ctx, w.fail = context.WithCancelCause(ctx)
	return w, nil
}

func (w *writer) explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, ErrPrecondition) && !w.replace {
		err = fs.ErrExist
	}
	return fmt.Errorf("writing %s: %w", w.target.name, err)
}

// Write sends a full part only when more follows, so that the last part is known to be the last.
func (w *writer) Write(p []byte) (n int, err error) {
	for n < len(p) && w.ctx.Err() == nil {
		size := w.SizeOfPart(w.part.Index)
		data := w.part.Data
		if len(data) == size {
			w.send()
			continue
		}
		taken := p[n:min(len(p), n+size-len(data))]
		if len(data)+len(taken) > size/2 { // gradual growth would pass the size of a part
			data = w.buffers.Grow(data, size-len(data))
		}
		w.part.Data = append(w.buffers.Grow(data, len(taken)), taken...)
		n += len(taken)
	}
	return n, w.explain(context.Cause(w.ctx))
}

// send starts to upload the part that is filled, once the store has a slot for it.
func (w *writer) send() {
	if w.PartsInOrder {
		w.sending.Wait()
	}
	if w.ctx.Err() != nil {
		return
	}
	select {
	case w.slots <- struct{}{}:
	case <-w.ctx.Done():
		return
	}
	part := w.part
	w.part = Part{Index: part.Index + 1, Offset: part.Offset + int64(len(part.Data))}
	w.sending.Go(func() {
		if err := w.sendPart(part); err != nil {
			w.fail(err)
		} else {
			w.buffers.Put(part.Data) // after a failure the transport may still be reading it
		}
		<-w.slots
	})
}

func (w *writer) sendPart(part Part) (err error) {
	defer fault.Recover(&err)
	return remote.Retry(w.ctx, func() error { return w.upload.Send(w.ctx, part) })
}

func (w *writer) Commit() error {
	defer w.Abort()
	if err := context.Cause(w.ctx); err != nil {
		return w.explain(err)
	}
	if failure := w.publish(); failure != nil {
		if err := w.reconsider(failure); err != nil {
			return w.explain(err)
		}
	}
	w.upload = nil
	return nil
}

// publish sends what is left, and makes the object visible.
func (w *writer) publish() error {
	if w.part.Index == 0 {
		err := remote.Retry(w.ctx, func() error { return w.upload.Put(w.ctx, w.part.Data) })
		if err == nil {
			w.buffers.Put(w.part.Data) // or it would be kept alive by the free ones that share its slab
		}
		return err
	}
	w.part.Last = true
	w.send()
	w.sending.Wait()
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	return remote.Retry(w.ctx, func() error { return w.upload.Complete(w.ctx, w.part.Index) })
}

func (w *writer) withGrace() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(w.ctx), graceTime)
}

// reconsider looks at whose object is there. If the answer to a first attempt was lost, the second is refused because
// the first took effect. Reported as a lost race, that would make a Delta writer commit its rows again.
func (w *writer) reconsider(failure error) error {
	if errors.Is(failure, ErrCorrupt) {
		return failure
	}
	ctx, cancel := w.withGrace()
	defer cancel()
	found, err := w.target.head(ctx)
	_, refused := errors.AsType[*RefusalError](failure)
	switch {
	case err == nil && found.Mark == w.mark && found.Size != w.part.Offset+int64(len(w.part.Data)):
		return ErrCorrupt
	case err == nil && found.Mark == w.mark:
		return nil
	case err == nil && !w.replace && refused: // the winner of a race may have voided the parts
		return fs.ErrExist
	case errors.Is(failure, ErrPrecondition) && err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the name is taken, perhaps by an earlier attempt of this write: %w", err)
	}
	return failure
}

func (w *writer) Abort() {
	w.fail(fs.ErrClosed)
	w.sending.Wait()
	w.part.Data = nil
	if w.upload == nil {
		return
	}
	ctx, cancel := w.withGrace()
	defer cancel()
	w.upload.Abort(ctx)
	w.upload = nil
}
