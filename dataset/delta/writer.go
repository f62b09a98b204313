package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/table/protect"
)

// A Part is data files that are written and wait for a commit. It can travel to another process as JSON.
type Part struct {
	Files int   `json:"files"`
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
	// Details are for Commit alone.
	Details json.RawMessage `json:"details"`
}

// partDetails are what Part.Details holds: the files, and the state of the table that they were written for.
type partDetails struct {
	TableID      string         `json:"table_id"` // empty if there was no table
	Schema       string         `json:"schema"`
	Mapping      schema.Mapping `json:"mapping"`
	PartitionBy  []string       `json:"partition_by"`
	ReplaceWhere string         `json:"replace_where,omitempty"` // which all the rows match
	Overwrites   *int64         `json:"overwrites,omitempty"`    // the version all of whose rows they replace
	Encryption   string         `json:"encryption,omitempty"`    // as the table's property has it
	Adds         []*txlog.Add   `json:"adds"`
}

// A Writer writes the data files of one Part. It is not safe for concurrent use.
type Writer struct {
	target     *target
	tableID    string
	overwrites *int64 // as in partDetails
	input      *arrow.Schema
	scope      string // the text of ReplaceWhere
	encryption string // as in partDetails
	steps      *rowSteps
	files      *sink.Writer
	marker     *firstWriteMarker // nil unless the table is new
	err        error
	kept       bool // its files are in the table, or may be
}

// rowSteps take each batch to the files. A Writer points to them, since a function among its own fields would keep it
// from being comparable.
type rowSteps struct {
	toTable    *sink.Conversion // from the input to the stored columns, under the table's names
	check      func(arrow.RecordBatch) error
	toPhysical *conform.Plan // from those to their physical names; nil without column mapping
}

func newWriter(ctx context.Context, tx *Transaction, input *arrow.Schema) (*Writer, error) {
	sh, err := shapeFor(tx.base, input, tx.opts.PartitionBy, tx.opts.TxnOptions)
	if err != nil {
		return nil, err
	}
	s, err := tx.base.With(&txlog.Actions{Metadata: sh.metadata, Protocol: txlog.ProtocolFor(tx.base.Protocol, sh.schema)})
	if err != nil {
		return nil, err
	}
	w := &Writer{input: input, steps: new(rowSteps), scope: tx.opts.ReplaceWhere.String()}
	if tx.base.Exists() {
		w.tableID = s.Metadata.ID
		if tx.opts.replacesAll() {
			w.overwrites = new(tx.base.Version)
		}
	}
	t, err := newTarget(s)
	if err != nil {
		return nil, err
	}
	w.target = &t
	w.encryption = encodeEncryption(w.target.physicalEncryption(tx.opts.Write.Encryption))
	res := sink.NewResources(ctx, tx.opts.Write, tx.opts.TempDir, tx.opts.Notice)
	logical := schema.Unmapped.Stored(sh.schema)
	if s.ShredsVariants() {
		w.target.stored = schema.WithShreddingOf(input, w.target.stored, logical)
		logical = schema.WithShreddingOf(input, logical, logical)
	}
	if w.steps.check, err = tx.opts.newRowCheck(*w.target, logical, input, res); err != nil {
		return nil, err
	}
	w.steps.toTable = sink.NewConversion(res, logical, input, schema.Unmapped.Match, tx.opts.Round)
	if w.target.Mapping != schema.Unmapped {
		caster := conform.Caster{Allocator: res.Allocator, Match: conform.ByPosition}
		w.steps.toPhysical = caster.Plan(w.target.stored, logical)
	}
	opts := w.target.sinkOptions(tx.opts.WriteOptions, res)
	if (tx.opts.replacesAll() || tx.opts.replacesSome()) && tx.base.Exists() && !location.IsURL(opts.Folder) {
		for _, add := range tx.base.Files() {
			if name, err := tx.base.Log.Resolve(add.Path); err == nil {
				opts.Supersedes = append(opts.Supersedes, name)
			}
		}
	}
	if w.files, err = sink.NewWriter(ctx, w.target.stored, opts); err != nil {
		return nil, err
	}
	tx.noticeEncryption(res.Notices)
	protect.LedgerOf(ctx).NoteOutput(tx.opts.Write.Encryption)
	if sh.metadata != nil {
		noticeNames(s, res.Notices)
	}
	if !tx.base.Exists() {
		if w.marker, err = markFirstWrite(ctx, tx.base, opts.Name); err != nil {
			w.Abort()
			return nil, err
		}
	}
	if len(sh.absent) > 0 {
		res.Notices.Tellf("the input lacks %s, which will be null", abridge(sh.absent))
	}
	return w, nil
}

// Write adds a batch's rows. It may retain the batch, whose buffers must then not change. The first error sticks.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	if w.err == nil {
		w.err = w.write(batch)
	}
	return w.err
}

func (w *Writer) write(batch arrow.RecordBatch) (err error) {
	defer fault.Recover(&err)
	if !sink.HasSchema(batch, w.input) {
		return errors.New("the batch does not have the writer's schema")
	}
	return w.steps.toTable.Apply(batch, w.store)
}

// store writes rows that have the table's types.
func (w *Writer) store(batch arrow.RecordBatch) (err error) {
	if err := w.steps.check(batch); err != nil {
		return err
	}
	if w.steps.toPhysical != nil {
		if batch, err = w.steps.toPhysical.Apply(batch); err != nil {
			return err
		}
		defer batch.Release()
	}
	return w.files.Write(batch)
}

var errClosed = errors.New("the writer is closed")

// Close finishes the files. They are not in the table until the Part is committed.
func (w *Writer) Close() (part Part, _ error) {
	if w.err != nil {
		return Part{}, w.err
	}
	part, err := w.close()
	w.err = cmp.Or(err, errClosed)
	return part, err
}

func (w *Writer) close() (Part, error) {
	files, err := w.files.Close(false)
	if err != nil {
		return Part{}, err
	}
	if w.marker != nil { // a shard's Part is committed elsewhere, and only this Writer can take its files back
		if err := w.marker.check(); err != nil {
			return Part{}, err
		}
	}
	w.steps.toTable.TellRounded()
	t := w.target
	adds, rows, bytes, err := t.adds(files, true)
	if err != nil {
		return Part{}, err
	}
	details, err := json.Marshal(partDetails{
		TableID: w.tableID, Schema: t.Metadata.SchemaString, Mapping: t.Mapping,
		PartitionBy: (&Table{t.Snapshot}).PartitionBy(), ReplaceWhere: w.scope, Overwrites: w.overwrites, Adds: adds,
		Encryption: w.encryption,
	})
	return Part{Files: len(files), Rows: rows, Bytes: bytes, Details: details}, err
}

// Abort deletes the Writer's files, also after Close, unless its Transaction has committed or may have.
func (w *Writer) Abort() {
	w.err = cmp.Or(w.err, errClosed)
	if w.kept {
		return
	}
	// A file that stays is in no version, and a vacuum removes it. Until there is a log, the marker must hide it.
	if err := w.files.Abort(); err == nil && w.marker != nil {
		w.marker.remove()
	}
	w.marker = nil
}
