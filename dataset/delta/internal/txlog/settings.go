package txlog

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/chevron/chevron/dataset/delta/internal/schema"
)

const (
	defaultCheckpointInterval = 10
	defaultRetention          = 7 * 24 * time.Hour
	defaultIndexedColumns     = 32
	defaultPrefixLength       = 2
)

// Setting returns the table property "delta." + name, or "".
func (s *Snapshot) Setting(name string) string { return s.Metadata.Configuration.Get("delta." + name) }

func (s *Snapshot) isSet(name string) bool { return strings.EqualFold(s.Setting(name), "true") }

// ShredsVariants reports whether new files may hold shredded Variants.
func (s *Snapshot) ShredsVariants() bool {
	return s.isSet("enableVariantShredding") && s.Protocol.asksOfReaders(variantShredding)
}

// CheckpointDue reports whether the writer of this version should add a checkpoint.
func (s *Snapshot) CheckpointDue() bool {
	interval, err := strconv.ParseInt(s.Setting("checkpointInterval"), 10, 64)
	if err != nil || interval < 1 {
		interval = defaultCheckpointInterval
	}
	return s.Version > 0 && s.Version%interval == 0
}

// IndexedColumns returns how many leaves, from the first, get statistics.
func (s *Snapshot) IndexedColumns() int {
	n, err := strconv.Atoi(s.Setting("dataSkippingNumIndexedCols"))
	switch {
	case n < 0 || s.Setting("dataSkippingStatsColumns") != "":
		return math.MaxInt
	case err != nil:
		return defaultIndexedColumns
	}
	return n
}

// IsRandomPrefix reports whether the table's writers may have made up a folder's name, in place of a partition's.
func (s *Snapshot) IsRandomPrefix(folder string) bool {
	length, err := strconv.Atoi(s.Setting("randomPrefixLength"))
	if err != nil {
		length = defaultPrefixLength
	}
	return len(folder) == length && (s.Mapping != schema.Unmapped || s.isSet("randomizeFilePrefixes"))
}

// Retention returns how long removed files must stay. It is for ever if the setting cannot be understood.
func (s *Snapshot) Retention() time.Duration {
	const forever = time.Duration(math.MaxInt64)
	units := map[string]time.Duration{
		"week": 7 * 24 * time.Hour, "day": 24 * time.Hour, "hour": time.Hour, "minute": time.Minute, "second": time.Second,
		"millisecond": time.Millisecond, "microsecond": time.Microsecond, "nanosecond": time.Nanosecond,
	}
	text := strings.ToLower(strings.TrimSpace(s.Setting("deletedFileRetentionDuration")))
	words := strings.Fields(strings.TrimPrefix(text, "interval"))
	if text == "" {
		return defaultRetention
	}
	if len(words) == 0 || len(words)%2 != 0 {
		return forever
	}
	var total time.Duration
	for ; len(words) > 0; words = words[2:] {
		n, err := strconv.ParseUint(words[0], 10, 63)
		unit := units[strings.TrimSuffix(words[1], "s")]
		if err != nil || unit == 0 || time.Duration(n) > (forever-total)/unit {
			return forever
		}
		total += time.Duration(n) * unit
	}
	return total
}
