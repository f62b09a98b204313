package pqcore

import (
	"errors"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// decodeFooter reads the FileMetaData, and checks that its row groups agree with its schema.
func (f *File) decodeFooter(keys *Decryption) error {
	d := new(thrift.NewDecoder(f.footer))
	listsRowGroups := false
	var signing fileCrypto
	for field := d.Next(0); field != 0; field = d.Next(field) {
		switch field {
		case fieldFileSchema | thrift.List:
			f.Schema = decodeSchema(d, f.limits)
		case fieldFileRowGroups | thrift.List:
			var patterns thrift.Patterns
			f.RowGroups = decodeStructs(d, func(d *thrift.Decoder) RowGroup { return decodeRowGroup(d, &patterns) })
			listsRowGroups = true
		case fieldFileKeyValueMetadata | thrift.List:
			f.Metadata = decodeStructs(d, decodeKeyValue)
		case fieldFileCreatedBy | thrift.Binary:
			f.CreatedBy = d.Text()
		case fieldFileColumnOrders | thrift.List:
			f.orders = decodeStructs(d, func(d *thrift.Decoder) columnOrder { return columnOrder(decodeUnion(d)) })
		case fieldFileAlgorithm | thrift.Struct:
			signing.plainFooter = true
			signing.decodeAlgorithm(d)
		case fieldFileSigningKeyMetadata | thrift.Binary:
			signing.footerKeyName = d.Text()
		default:
			d.Skip(field)
		}
	}
	switch err := d.Err(); {
	case errors.Is(err, ErrLimit):
		return err
	case err != nil:
		return fault.Corrupt("the footer is damaged: %w", err)
	case f.Schema == nil || !listsRowGroups:
		return fault.Corrupt("the footer lacks its schema or its row groups")
	}
	if signing.footerKeyName != "" && !signing.plainFooter && f.decryptor == nil {
		return fault.Tampered("the footer has changed since it was written: it has a signing key and no algorithm")
	}
	if signing.plainFooter && f.decryptor == nil {
		if err := f.checkSignature(signing, keys); err != nil {
			return err
		}
	}
	for i, group := range f.RowGroups {
		if len(group.chunks) != len(f.Schema.Columns) {
			return fault.Corrupt("row group %d has %d columns, and the schema %d", i, len(group.chunks), len(f.Schema.Columns))
		}
		if group.Rows < 0 || group.Rows > math.MaxInt64-f.Rows {
			return fault.Corrupt("row group %d claims %d rows", i, group.Rows)
		}
		f.Rows += group.Rows
	}
	f.quirks = quirksOf(f.CreatedBy)
	return nil
}

// decodeStructs reads a list of structs. It grows with those really there, not with the length claimed.
func decodeStructs[T any](d *thrift.Decoder, decode func(*thrift.Decoder) T) []T {
	const trustedLength = 1024
	n := d.List(thrift.Struct)
	list := make([]T, 0, min(n, trustedLength))
	for ; n > 0 && d.Err() == nil; n-- {
		list = append(list, decode(d))
	}
	return list
}

// decodeRowGroup reads a RowGroup. It only notes where each chunk's metadata starts, so that a read of a few columns
// does not pay for decoding thousands.
func decodeRowGroup(d *thrift.Decoder, patterns *thrift.Patterns) RowGroup {
	group := RowGroup{Rows: -1}
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldRowGroupColumns | thrift.List:
			group.chunks = make([]uint32, d.List(thrift.Struct))
			for i := range group.chunks {
				group.chunks[i] = uint32(d.Pos())
				patterns.SkipStruct(d)
			}
		case fieldRowGroupNumRows | thrift.I64:
			group.Rows = d.Int64()
		case fieldRowGroupSortingColumns | thrift.List:
			group.SortedBy = decodeStructs(d, decodeSortingColumn)
		default:
			d.Skip(f)
		}
	}
	if group.Rows < 0 {
		d.Fail(errors.New("a row group has no row count"))
	}
	return group
}

func decodeSortingColumn(d *thrift.Decoder) (s SortingColumn) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldSortingColumnIdx | thrift.I32:
			s.Column = d.Int()
		case fieldSortingDescending | thrift.Bool:
			s.Descending = d.Bool()
		case fieldSortingNullsFirst | thrift.Bool:
			s.NullsFirst = d.Bool()
		default:
			d.Skip(f)
		}
	}
	return s
}

func decodeKeyValue(d *thrift.Decoder) (kv KeyValue) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldKeyValueKey | thrift.Binary:
			kv.Key = d.Text()
		case fieldKeyValueValue | thrift.Binary:
			kv.Value = d.Text()
		default:
			d.Skip(f)
		}
	}
	return kv
}
