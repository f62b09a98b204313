package dataset

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset/internal/hive"
	"github.com/chevron/chevron/internal/arrowipc"
)

// A Hive table keeps the types of its partition columns and the definition of its buckets in a catalog. Here they are
// in each file's footer, because some readers refuse a folder that holds anything but Parquet and empty files.
const (
	partitionsKey = "chevron:partitions" // an Arrow schema, in base64 like ARROW:schema
	bucketsKey    = "chevron:buckets"    // the number of buckets, a space, and such a schema
)

// A layout is what a file records about its dataset. What is absent or damaged is empty.
type layout struct {
	partitionBy, bucketBy []arrow.Field
	buckets               int
}

func (l layout) record(metadata map[string]string) (err error) {
	if len(l.partitionBy) > 0 {
		metadata[partitionsKey], err = encodeKeys(l.partitionBy)
	}
	if err == nil && l.buckets > 0 {
		metadata[bucketsKey], err = encodeKeys(l.bucketBy)
		metadata[bucketsKey] = strconv.Itoa(l.buckets) + " " + metadata[bucketsKey]
	}
	return err
}

func encodeKeys(keys []arrow.Field) (string, error) {
	message, err := arrowipc.EncodeSchema(arrow.NewSchema(keys, nil))
	return base64.StdEncoding.EncodeToString(message), err
}

// A layoutText is a layout as it is recorded, which compares with ==.
type layoutText struct{ partitions, buckets string }

func layoutOf(schema *arrow.Schema) (text layoutText) {
	text.partitions, _ = schema.Metadata().GetValue(partitionsKey)
	text.buckets, _ = schema.Metadata().GetValue(bucketsKey)
	return text
}

func (text layoutText) parse() layout {
	l := layout{partitionBy: decodeKeys(text.partitions)}
	count, keys, _ := strings.Cut(text.buckets, " ")
	if n, err := strconv.Atoi(count); err == nil && n > 0 && n <= hive.MaxBuckets {
		if l.bucketBy = decodeKeys(keys); len(l.bucketBy) > 0 {
			l.buckets = n
		}
	}
	return l
}

func decodeKeys(text string) []arrow.Field {
	message, err := base64.StdEncoding.DecodeString(text)
	if err != nil || text == "" {
		return nil
	}
	schema, err := arrowipc.DecodeSchema(message)
	if err != nil {
		return nil
	}
	for _, key := range schema.Fields() {
		if t := hive.KeyType(key.Type); t == nil || !arrow.TypeEqual(t, key.Type) {
			return nil
		}
	}
	return schema.Fields()
}

// withoutLayout returns a schema's metadata for rows that may be laid out in another way.
func withoutLayout(schema *arrow.Schema) *arrow.Metadata {
	var keys, values []string
	metadata := schema.Metadata()
	for i, key := range metadata.Keys() {
		if key != partitionsKey && key != bucketsKey {
			keys, values = append(keys, key), append(values, metadata.Values()[i])
		}
	}
	return new(arrow.NewMetadata(keys, values))
}
