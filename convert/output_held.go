package convert

import (
	"io"
	"slices"
	"time"

	"github.com/chevron/chevron/internal/fileio/tempfile"
)

// A heldOutput keeps what is meant for a writer of the caller's until the job has succeeded.
//
// It is for an HTTP handler. Once the reply starts, net/http drops up to 256 KiB of the request's body, and a reader of
// the body gets no error. Full duplex is no cure, because most clients send all of a request before they read, and
// both sides would wait for ever. Holding the reply also leaves the handler free to choose its status.
type heldOutput struct {
	tempfile.Buffer
	to        io.Writer
	committed int64 // the bytes that Commit has passed on
	endReads  func()
}

func (j *job) holdOutput() *heldOutput {
	return &heldOutput{Buffer: tempfile.Buffer{Folder: j.res.Temp()}, to: j.Stdout, endReads: j.endBodyReads}
}

func (*heldOutput) InPlace() bool   { return false }
func (h *heldOutput) Rewind() error { return h.Close() }
func (h *heldOutput) Size() int64   { return max(h.Buffer.Size(), h.committed) }

func (h *heldOutput) Commit() (err error) {
	h.endReads()
	h.committed, err = io.Copy(h.to, io.NewSectionReader(&h.Buffer, 0, h.Buffer.Size()))
	return err
}

func (h *heldOutput) Abort() { _ = h.Close() } // The temporary file is no longer wanted.

// mayAnswerRequest reports whether the job may be reading an HTTP request and writing its reply. Wrappers such as those
// of gzip hide both, so it holds unless one end is known to be something else.
func (j *job) mayAnswerRequest() bool {
	stdin := j.callersInput()
	if stdin == nil || j.Stdout == nil {
		return false
	}
	return isReply(j.Stdout) || !isDirect(stdin) && !isDirect(j.Stdout)
}

// isReply reports an http.ResponseWriter, without linking net/http.
func isReply(w io.Writer) bool {
	_, ok := w.(interface{ WriteHeader(status int) })
	return ok
}

// callersInput returns the Options.Stdin that the job's rows come from, or nil.
func (j *job) callersInput() io.Reader {
	if opened, ok := j.Source.(*Reader); ok {
		return opened.job.callersInput()
	}
	if !slices.Contains(j.inputs, "-") {
		return nil
	}
	return j.Stdin
}

// isDirect reports a file, a connection, a pipe or bytes in memory. The other side of a stream may be waiting for rows.
func isDirect(end any) bool {
	switch end.(type) {
	case *io.PipeReader, *io.PipeWriter, io.Seeker, interface{ SetDeadline(t time.Time) error }, interface{ Len() int }:
		return true
	}
	return end == io.Discard
}
