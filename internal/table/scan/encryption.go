package scan

import (
	"context"
	"errors"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// CoreOptions returns the options that open a file of a table without Arrow.
func CoreOptions(table *arrowbridge.ReadOptions, f *File) pqcore.ReadOptions {
	return pqcore.ReadOptions{Name: location.Redact(f.Name), Limits: table.Limits, Decryption: table.Decryption}
}

// CheckKeys fails unless the keys of opts open the footer and every column of a file. A job that adds files to a table
// asks this first, because a wrong key of the right name would leave rows that nobody can read with the others.
func CheckKeys(ctx context.Context, store storage.Store, f File, opts arrowbridge.ReadOptions) (err error) {
	file, err := f.open(ctx, store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	core, err := pqcore.Open(file, file.Size(), CoreOptions(&opts, &f))
	if err != nil || len(core.RowGroups) == 0 {
		return err
	}
	for column := range core.Schema.Columns {
		_, err := core.Chunk(0, column)
		if placed, ok := errors.AsType[*pqcore.Error](err); ok && errors.Is(err, pqcore.ErrNoKey) {
			// The reader's own advice is to leave the column out, which a write cannot.
			return fault.NoKey("column %s needs %s; %w gives it",
				placed.Column, protect.KeyName(core.Encryption().ColumnKeys[placed.Column]), setting.Keys)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteEncryption tells the job's ledger, if it has one, which of the columns that are read are encrypted.
func (f *fileReader) noteEncryption(ctx context.Context) {
	ledger := protect.LedgerOf(ctx)
	if ledger == nil {
		return
	}
	read := f.reader.Schema().Fields()
	ledger.NoteRead(f.reader.Footer().Encryption(), read, func(leaf []string) []string {
		switch {
		case f.Renamed != nil:
			return f.Renamed.NewPath(leaf)
		case f.query != nil && f.query.table.Match != nil:
			return protect.Translate(leaf, f.query.table.Schema.Fields(), read, f.query.table.Match)
		}
		return leaf
	})
}
