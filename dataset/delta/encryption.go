package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/compact"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

// The protocol says nothing of encryption. So that every later write follows the first, even once no file is left, a
// table records how its files are encrypted in a property. Where another engine wrote the files, the newest one tells.
//
// Invariants:
//
//   - Only a new table and an overwrite of all rows set the property. Any other write must agree with it.
//   - The log holds no value of an encrypted column: no statistics, and no condition that chose rows.
const encryptionProperty = "chevron.encryption"

// An encryptionRecord is the property's value, as JSON. It holds only the names of keys. Its columns have their
// physical names, so that each keeps its key when it is renamed.
type encryptionRecord struct {
	FooterKey     string            `json:"footerKey"`
	ColumnKeys    map[string]string `json:"columnKeys,omitempty"`
	PlainFooter   bool              `json:"plainFooter,omitempty"`
	AADPrefix     string            `json:"aadPrefix,omitempty"`
	OmitAADPrefix bool              `json:"omitAadPrefix,omitempty"`
	CTR           bool              `json:"ctr,omitempty"`
}

// encodeEncryption returns the value of the property, which is empty for nil.
func encodeEncryption(e *pqcore.Encryption) string {
	if e == nil {
		return ""
	}
	record := encryptionRecord{
		FooterKey: e.FooterKey, ColumnKeys: e.ColumnKeys, PlainFooter: e.PlainFooter,
		OmitAADPrefix: e.OmitAADPrefix, CTR: e.Algorithm == pqcore.AESGCMCTR,
	}
	if !e.OmitAADPrefix {
		record.AADPrefix = e.AADPrefix
	}
	text, _ := json.Marshal(record) // strings and booleans cannot fail
	return string(text)
}

func decodeEncryption(text string) (*pqcore.Encryption, error) {
	if text == "" {
		return nil, nil
	}
	var record encryptionRecord
	if err := json.Unmarshal([]byte(text), &record); err != nil {
		return nil, fault.Corrupt("its property %s is damaged: %w", encryptionProperty, err)
	}
	e := &pqcore.Encryption{
		FooterKey: record.FooterKey, ColumnKeys: record.ColumnKeys, PlainFooter: record.PlainFooter,
		AADPrefix: record.AADPrefix, OmitAADPrefix: record.OmitAADPrefix,
	}
	if record.CTR {
		e.Algorithm = pqcore.AESGCMCTR
	}
	return e, nil
}

func recordedEncryption(s *txlog.Snapshot) string {
	if !s.Exists() {
		return ""
	}
	return s.Metadata.Configuration.Get(encryptionProperty)
}

// Encryption describes how the table's files are encrypted, or returns nil if they are not. The result has no Keys.
// If another engine wrote the newest file, it reads that file's footer, for which it may need d.
func (t *Table) Encryption(ctx context.Context, d *pqcore.Decryption) (*pqcore.Encryption, error) {
	s := t.state
	if text := recordedEncryption(s); text != "" {
		recorded, err := decodeEncryption(text)
		return t.withLogicalPaths(recorded), err
	}
	newest := newestFile(s)
	if newest == nil || newest.Tags.Get(nanTag) != "" && d == nil {
		return nil, nil
	}
	f, err := t.scanFile(newest)
	if err != nil {
		return nil, nil //nolint:nilerr // as below
	}
	footer, err := scan.Describe(ctx, s.Log.Store, f, arrowbridge.ReadOptions{Decryption: d})
	if errors.Is(err, pqcore.ErrNoKey) || errors.Is(err, pqcore.ErrWrongKey) {
		return nil, err
	}
	if err != nil || footer.Encryption == nil { // a file that is gone or damaged is no obstacle to a write
		return nil, context.Cause(ctx)
	}
	return t.underLogicalNames(footer), nil
}

// withLogicalPaths returns a recorded encryption with the names that its columns have now, and without those that have
// been dropped.
func (t *Table) withLogicalPaths(recorded *pqcore.Encryption) *pqcore.Encryption {
	s := t.state
	if recorded == nil || s.Mapping == schema.Unmapped {
		return recorded
	}
	stored := s.Mapping.Stored(s.Schema).Fields()
	wanted := s.Mapping.Wanted(s.Schema).Fields()
	e := protect.NewRule(recorded, stored).Encryption()
	logical := map[string]string{}
	for text, keyName := range e.ColumnKeys {
		physical, _ := colpath.Parse(text) // which the rule has formatted
		if path := protect.Translate(physical, wanted, stored, s.Mapping.Match); len(path) == len(physical) {
			logical[colpath.Format(path...)] = keyName
		}
	}
	e.ColumnKeys = logical
	return e
}

func newestFile(s *txlog.Snapshot) *txlog.Add {
	if files := s.Files(); len(files) > 0 {
		return files[len(files)-1]
	}
	return nil
}

// underLogicalNames returns the encryption of a file with the names that the table gives its columns.
func (t *Table) underLogicalNames(footer scan.Footer) *pqcore.Encryption {
	s := t.state
	e := footer.Encryption
	if len(e.ColumnKeys) == 0 {
		return e
	}
	stored := footer.Schema.Fields()
	wanted := s.Mapping.Wanted(s.Schema).Fields()
	rule := protect.NewRule(e, stored)
	e.ColumnKeys = map[string]string{}
	for _, leaf := range protect.Leaves(stored) {
		name, isEncrypted := rule.KeyOf(leaf)
		if path := protect.Translate(leaf, wanted, stored, s.Mapping.Match); isEncrypted && path != nil {
			e.ColumnKeys[colpath.Format(path...)] = name
		}
	}
	return e
}

// adoptEncryption returns the encryption of files that join a table: the table's own. A given one must be like it.
func adoptEncryption(
	ctx context.Context, s *txlog.Snapshot, given *pqcore.Encryption, d *pqcore.Decryption,
) (_ *pqcore.Encryption, err error) {
	if !s.Exists() {
		return given, nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write to %s: %w", s.Log, err)
		}
	}()
	t := &Table{s}
	d = protect.Decryption(d, given)
	existing, err := t.Encryption(ctx, d)
	if err != nil {
		return nil, err
	}
	e := given
	if given == nil {
		e, err = protect.Inherit(existing, d)
	} else if !protect.Alike(existing, given, t.Schema().Fields()) {
		err = fmt.Errorf("it is %s, and the new files would be %s; without %w they are like the old ones",
			protect.Describe(existing), protect.Describe(given), setting.Encrypt)
	}
	if err != nil || e == nil {
		return nil, err
	}
	return e, t.checkKeys(ctx, e)
}

// checkKeys fails unless the keys of new files open the newest of the old.
func (t *Table) checkKeys(ctx context.Context, e *pqcore.Encryption) error {
	newest := newestFile(t.state)
	if newest == nil {
		return nil
	}
	f, err := t.scanFile(newest)
	if err != nil {
		return err
	}
	err = scan.CheckKeys(ctx, t.state.Log.Store, f, arrowbridge.ReadOptions{Decryption: protect.Decryption(nil, e)})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// chooseEncryption settles how the transaction's files are encrypted. Only an overwrite of all rows may change that.
func (tx *Transaction) chooseEncryption(ctx context.Context) (err error) {
	if tx.hasEncryption {
		return nil
	}
	o := &tx.opts
	o.Decryption = protect.Decryption(o.Decryption, o.Write.Encryption)
	changes := o.replacesAll() && o.Write.Encryption != nil
	tx.inheritsEncryption = o.Write.Encryption == nil
	if !changes {
		if o.Write.Encryption, err = adoptEncryption(ctx, tx.base, o.Write.Encryption, o.Decryption); err != nil {
			return err
		}
	}
	// The partitions of a table that is encrypted already are plain already.
	keepsPartitions := tx.base.Exists() && (!o.ReplaceSchema || o.PartitionBy == nil)
	wasEncrypted := !changes || recordedEncryption(tx.base) != ""
	o.PlainPartitions = o.PlainPartitions || keepsPartitions && wasEncrypted
	tx.hasEncryption = true
	return nil
}

// adviseEncryption explains an error about an encrypted column that the caller never named, and a new schema lacks.
func (tx *Transaction) adviseEncryption(err error) error {
	if !tx.inheritsEncryption || !errors.Is(err, setting.EncryptColumn) {
		return err
	}
	return fmt.Errorf("new files take the table's encryption, unless an overwrite states another with %w: %w",
		setting.Encrypt, err)
}

// noticeEncryption warns that an overwrite which encrypts a table leaves its past as it was.
func (tx *Transaction) noticeEncryption(notices *notice.Board) {
	o := &tx.opts
	if o.replacesAll() && o.Write.Encryption != nil && tx.base.Exists() && recordedEncryption(tx.base) == "" {
		notices.Tellf("earlier versions of %s stay as they were written: their files until a vacuum, and their "+
			"statistics in the log; a new table leaves nothing behind", tx.base.Log)
	}
}

// fitEncryption returns the metadata that makes the table hold a part, or nil if it does so already.
func fitEncryption(s *txlog.Snapshot, part partDetails, mayChange bool) (*txlog.Metadata, error) {
	text := recordedEncryption(s)
	if text == part.Encryption {
		return nil, nil
	}
	recorded, err := decodeEncryption(text)
	if err != nil {
		return nil, err
	}
	written, err := decodeEncryption(part.Encryption)
	if err != nil {
		return nil, err
	}
	// A part that found no property in its table has taken the encryption of another engine's files.
	followsFiles := recorded == nil && part.TableID != "" && part.Overwrites == nil
	if written != nil && (mayChange || followsFiles) {
		metadata := *s.Metadata
		metadata.Configuration = metadata.Configuration.With(encryptionProperty, part.Encryption)
		return &metadata, nil
	}
	if !protect.Alike(recorded, written, s.Mapping.Stored(s.Schema).Fields()) {
		return nil, fmt.Errorf("the table is %s, and the files are %s", protect.Describe(recorded), protect.Describe(written))
	}
	return nil, nil
}

// physicalEncryption returns e with the names that the target's files have for its columns.
func (t target) physicalEncryption(e *pqcore.Encryption) *pqcore.Encryption {
	if e == nil {
		return nil
	}
	physical := *e
	physical.ColumnKeys = make(map[string]string, len(e.ColumnKeys))
	for column, name := range e.ColumnKeys {
		physical.ColumnKeys[t.Mapping.Path(t.Schema, column)] = name
	}
	return &physical
}

// withoutEncrypted returns the statistics of a file's leaves, with nothing known of those that are encrypted.
func withoutEncrypted(leaves []arrowbridge.ColumnStatistics, rule protect.Rule) []arrowbridge.ColumnStatistics {
	leaves = slices.Clone(leaves)
	for i, leaf := range leaves {
		if rule.Encrypts(leaf.Column.Path()) {
			leaves[i].Statistics = pqcore.Statistics{Nulls: -1, NaNs: -1, Distinct: -1}
		}
	}
	return leaves
}

// loggedCondition returns a commit's parameter for the condition that chose its rows. It lists none for an encrypted
// table, because a condition holds values.
func loggedCondition(where filter.Expr, e *pqcore.Encryption) string {
	if e != nil {
		return jsonList(nil)
	}
	return jsonList([]string{where.String()})
}

// checkRewrite fails if files that are encrypted in their own way, by another engine, would lose that in a rewrite as
// e. It tells of plain ones that will be encrypted.
func (t target) checkRewrite(
	ctx context.Context, groups []compact.Group, e *pqcore.Encryption, read arrowbridge.ReadOptions, notices *notice.Board,
) error {
	if read.Decryption == nil { // then no encrypted column can be read
		return nil
	}
	var files []scan.File
	for _, g := range groups {
		files = append(files, g.Files...)
	}
	return parallel.Each(scan.Requests, len(files), func(i int) error {
		footer, err := scan.Describe(ctx, t.Log.Store, files[i], read)
		if err != nil {
			return explainMissing(err)
		}
		if footer.Encryption == nil && e != nil {
			notices.Tellf("some files of %s are plain, and their rows are encrypted as they are rewritten", t.Log)
		}
		if err := protect.CheckStaysEncrypted(footer.Encryption, e, footer.Schema.Fields()); err != nil {
			return fmt.Errorf("cannot rewrite %s: %w", location.Redact(files[i].Name), err)
		}
		return nil
	})
}
