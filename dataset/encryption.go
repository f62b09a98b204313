package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

// decryption returns the keys for the files that the folder holds.
func (o *WriteOptions) decryption() *pqcore.Decryption {
	return protect.Decryption(o.Decryption, o.Write.Encryption)
}

// adoptEncryption gives the options the encryption of a table whose footers have been read, and fails if they have
// one that no file of it has.
func adoptEncryption(ctx context.Context, t *table.Table, o *WriteOptions) (err error) {
	files := filesRecordingKeys(t)
	if o.Write.Encryption == nil {
		if o.Write.Encryption, err = commonEncryption(t, o.decryption()); err != nil {
			return err
		}
	}
	if o.Write.Encryption == nil {
		return nil
	}
	alike := slices.IndexFunc(files, func(f scan.File) bool {
		return protect.Alike(f.Encryption, o.Write.Encryption, t.Schema.Fields())
	})
	if alike < 0 {
		return fmt.Errorf("it is %s, and the new files would be %s; without %w they are like the old ones",
			protect.Describe(files[0].Encryption), protect.Describe(o.Write.Encryption), setting.Encrypt)
	}
	o.PlainPartitions = true // as they are already
	writing := protect.Decryption(nil, o.Write.Encryption)
	return scan.CheckKeys(ctx, t.Storage, files[alike], arrowbridge.ReadOptions{Decryption: writing})
}

// filesRecordingKeys returns the files that have rows, if any does. No other records the keys of its columns.
func filesRecordingKeys(t *table.Table) []scan.File {
	files := slices.DeleteFunc(slices.Clone(t.Files), func(f scan.File) bool { return f.IsEmpty })
	if len(files) == 0 {
		return t.Files
	}
	return files
}

// commonEncryption returns the encryption that all of a table's files have, with the keys of d.
func commonEncryption(t *table.Table, d *pqcore.Decryption) (*pqcore.Encryption, error) {
	files := filesRecordingKeys(t)
	first := files[0]
	fields := t.Schema.Fields()
	sharesPrefix := true
	for _, f := range files[1:] {
		if !protect.Alike(first.Encryption, f.Encryption, fields) {
			return nil, fmt.Errorf("%s is %s, and %s is %s; %w says how to write the new files",
				location.Redact(first.Name), protect.Describe(first.Encryption),
				location.Redact(f.Name), protect.Describe(f.Encryption), setting.Encrypt)
		}
		sharesPrefix = sharesPrefix && (f.Encryption == nil || f.Encryption.AADPrefix == first.Encryption.AADPrefix)
	}
	e, err := protect.Inherit(first.Encryption, d)
	if e != nil && !sharesPrefix { // each prefix is the identity of one file
		e.AADPrefix = ""
	}
	return e, err
}

// encryptCompaction gives the options the encryption of a table's files, unless they have one. That may be any which
// leaves no encrypted column plain.
func encryptCompaction(t *table.Table, o *WriteOptions) (err error) {
	if o.Write.Encryption == nil {
		if o.Write.Encryption, err = commonEncryption(t, o.decryption()); err != nil {
			return err
		}
	}
	for _, f := range filesRecordingKeys(t) {
		if f.Encryption == nil {
			continue
		}
		if err := protect.CheckStaysEncrypted(f.Encryption, o.Write.Encryption, f.Schema.Fields()); err != nil {
			return fmt.Errorf("%s: %w", location.Redact(f.Name), err)
		}
		o.PlainPartitions = true // as they are already
	}
	return nil
}

// encryptionDifference says how the encryption of a table differs from that of the job's own files, or returns "".
func encryptionDifference(ours, theirs *table.Table) string {
	own := filesRecordingKeys(ours)[0]
	others := filesRecordingKeys(theirs)
	isAlike := func(f scan.File) bool {
		if (own.IsEmpty || f.IsEmpty) && own.Encryption != nil && f.Encryption != nil {
			return own.Encryption.FooterKey == f.Encryption.FooterKey
		}
		return protect.Alike(own.Encryption, f.Encryption, ours.Schema.Fields())
	}
	if slices.ContainsFunc(others, isAlike) {
		return ""
	}
	return "it is " + protect.Describe(others[0].Encryption)
}
