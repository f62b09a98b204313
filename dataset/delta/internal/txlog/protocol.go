package txlog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
)

// From these versions on, a protocol lists its features.
const (
	featuresReader = 3
	featuresWriter = 7
)

const (
	columnMapping     = "columnMapping"
	timestampNTZ      = "timestampNtz"
	rowTracking       = "rowTracking"
	inCommitTimestamp = "inCommitTimestamp"
	clustering        = "clustering"
	variantType       = "variantType"
	variantShredding  = "variantShredding"

	preview = "-preview" // ends the name that a feature had before it was accepted
)

// legacyFeatures has the features that each writer version adds, before featuresWriter.
var legacyFeatures = [featuresWriter][]string{
	2: {"appendOnly", "invariants"}, 3: {"checkConstraints"}, 4: {"changeDataFeed", "generatedColumns"},
	5: {columnMapping}, 6: {"identityColumns"},
}

// typeFeatures only allow a type. They ask nothing of a table that has no such column, and one that has is refused
// when its schema is parsed.
var typeFeatures = []string{"geospatial", "timestampNanos"}

// readable are the features that a table may ask of its readers.
var readable = slices.Concat(typeFeatures, []string{
	columnMapping, "deletionVectors", timestampNTZ, "v2Checkpoint", "vacuumProtocolCheck",
	"typeWidening", "typeWidening-preview",
	variantType, variantType + preview, variantShredding, variantShredding + preview,
})

// writable are the features that a table may ask of its writers. Some are honoured only by refusing to add rows where
// they are in use.
var writable = slices.Concat(readable, slices.Concat(legacyFeatures[:]...), []string{
	"allowColumnDefaults", "domainMetadata", rowTracking, inCommitTimestamp, clustering,
	"collations", "collations-preview", // a column's metadata is always kept, and statistics by bytes are allowed
	"checkpointProtection", // the log is never cleaned up, and only a new version gets a checkpoint
})

// switches has the features that ask nothing of writers until a setting turns them on.
var switches = map[string]string{
	"icebergCompatV1": "enableIcebergCompatV1", "icebergCompatV2": "enableIcebergCompatV2",
	"icebergCompatV3": "enableIcebergCompatV3", "icebergWriterCompatV1": "enableIcebergWriterCompatV1",
}

// isIdle reports a feature that cannot be honoured, but that the table does not use.
func (s *Snapshot) isIdle(feature string) bool {
	if name, ok := switches[feature]; ok {
		return !s.isSet(name)
	}
	return feature == "materializePartitionColumns" && len(s.PartitionBy) == 0
}

// supports reports whether the protocol lists a feature that no older writer version implies.
func (s *Snapshot) supports(feature string) bool {
	return slices.Contains(s.Protocol.WriterFeatures, feature)
}

// rules are the features that constrain new rows, by how the keys of a column's metadata start.
var rules = []struct{ feature, key string }{
	{"invariants", "delta.invariants"}, {"generatedColumns", "delta.generationExpression"},
	{"identityColumns", "delta.identity."}, {"allowColumnDefaults", "CURRENT_DEFAULT"},
	{"char and varchar lengths", "__CHAR_VARCHAR_TYPE_STRING"},
}

func (p *Protocol) readerFeatures() []string {
	if p.MinReaderVersion == 2 {
		return append([]string{columnMapping}, p.ReaderFeatures...)
	}
	return p.ReaderFeatures
}

// asksOfReaders reports whether the protocol lists a feature or its preview.
func (p *Protocol) asksOfReaders(feature string) bool {
	return slices.Contains(p.ReaderFeatures, feature) || slices.Contains(p.ReaderFeatures, feature+preview)
}

func (p *Protocol) writerFeatures() []string {
	if p.MinWriterVersion >= featuresWriter {
		return p.WriterFeatures
	}
	return slices.Concat(legacyFeatures[:max(p.MinWriterVersion, 0)+1]...)
}

// ProtocolFor returns the protocol that a table needs for a schema, or nil if current will do.
// A new table has no current one.
func ProtocolFor(current *Protocol, t schema.Type) *Protocol {
	var next *Protocol
	if current == nil {
		current = &Protocol{MinReaderVersion: 1, MinWriterVersion: 2}
		next = current
	}
	var lacking []string
	if t.Uses(schema.TimestampNTZ) && !current.asksOfReaders(timestampNTZ) {
		lacking = append(lacking, timestampNTZ)
	}
	if t.Uses(schema.Variant) && !current.asksOfReaders(variantType) {
		lacking = append(lacking, variantType)
	}
	if lacking == nil {
		return next
	}
	readers := slices.Concat(current.readerFeatures(), lacking)
	writers := slices.Concat(current.writerFeatures(), readers)
	if slices.Contains(writers, columnMapping) { // no feature for readers may be listed for writers alone
		readers = append(readers, columnMapping)
	}
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return &Protocol{
		MinReaderVersion: featuresReader, ReaderFeatures: set(readers),
		MinWriterVersion: featuresWriter, WriterFeatures: set(writers),
	}
}

func (s *Snapshot) checkRead() error {
	p := s.Protocol
	return s.checkFeatures("reading", "reader", p.MinReaderVersion, featuresReader, p.ReaderFeatures, readable)
}

// CheckWrite fails unless files may be rearranged and deleted.
func (s *Snapshot) CheckWrite() error {
	p := s.Protocol
	inUse := slices.DeleteFunc(slices.Clone(p.WriterFeatures), s.isIdle)
	return s.checkFeatures("writing", "writer", p.MinWriterVersion, featuresWriter, inUse, writable)
}

func (s *Snapshot) checkFeatures(action, role string, version, newest int32, features, known []string) error {
	var lacking []string
	if version > newest {
		lacking = append(lacking, fmt.Sprintf("%s version %d", role, version))
	}
	for _, feature := range features {
		if !slices.Contains(known, feature) {
			lacking = append(lacking, fmt.Sprintf("the feature %q", feature))
		}
	}
	if lacking == nil {
		return nil
	}
	return fault.Unsupported("%s the Delta table %s needs %s", action, s.Log, strings.Join(lacking, " and "))
}

// CheckAddRows fails unless rows may be added, and with overwrite also removed.
func (s *Snapshot) CheckAddRows(overwrite bool) error {
	if err := s.CheckWrite(); err != nil {
		return err
	}
	if overwrite && s.isSet("appendOnly") {
		return fmt.Errorf("%s has delta.appendOnly set, and cannot be overwritten", s.Log)
	}
	for _, e := range s.Metadata.Configuration {
		if name, ok := strings.CutPrefix(strings.ToLower(e.Key), "delta.constraints."); ok {
			return fault.Unsupported("adding rows to %s needs the feature checkConstraints, for %q", s.Log, name)
		}
	}
	for _, rule := range rules {
		path := s.Schema.Search(func(f schema.Field) bool {
			for key := range f.Metadata {
				if strings.HasPrefix(key, rule.key) {
					return true
				}
			}
			return false
		})
		if path != nil {
			return fault.Unsupported("adding rows to %s needs the feature %s, for column %s",
				s.Log, rule.feature, colpath.Format(path...))
		}
	}
	return nil
}
