package arrowbridge

import (
	"github.com/chevron/chevron/pqcore"
)

// Size returns the bytes of the row groups that have ended, about how many the open one would add to the file, and how
// many it takes in memory. It waits for background work, so that the answer depends only on the rows.
func (w *Writer) Size() (written, pending, held int64) {
	if w.file == nil {
		return 0, 0, 0
	}
	pending, held = w.file.Size()
	return w.file.Written(), pending, held
}

// EndRowGroup ends the open row group early, if it has any rows.
func (w *Writer) EndRowGroup() error {
	if w.err == nil {
		w.err = w.endRowGroup()
	}
	return w.err
}

// CopyRowGroup ends the open row group and adds one of another file without decoding it, or reports false as
// pqcore.Writer.CopyRowGroup does.
func (w *Writer) CopyRowGroup(from *pqcore.File, index int) (copied bool, err error) {
	if w.EndRowGroup() == nil {
		copied, w.err = w.file.CopyRowGroup(from, index)
	}
	return copied, w.err
}

// Statistics returns the file's columns, and the statistics of each over the row groups that have ended.
// After Close there are none.
func (w *Writer) Statistics() (columns []*pqcore.Column, statistics []pqcore.Statistics) {
	if w.file == nil {
		return nil, nil
	}
	for _, leaf := range w.leaves {
		columns = append(columns, leaf.column)
	}
	return columns, w.file.Statistics()
}
