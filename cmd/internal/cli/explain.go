package cli

import (
	"fmt"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/convert"
)

// Explain tells what a job skipped, if --explain asks for that.
func (j *JobFlags) Explain(c *Console, r convert.Report) {
	if !j.explain {
		return
	}
	kept := fmt.Sprintf("kept %s and read %s", Count(r.Rows, "row"), FormatSize(r.BytesRead))
	stats := r.Parquet
	if stats == nil {
		c.say(kept + "; only Parquet input can be skipped")
		return
	}
	c.say(fmt.Sprintf("%s in %s of %s",
		Count(stats.Rows, "row"), Count(int64(stats.RowGroups), "row group"), Count(int64(r.FilesRead), "file")))
	saySkipped := func(by, what string) { c.say(fmt.Sprintf("  %-13s skipped %s", by, what)) }
	if table := r.Table; table != nil {
		saySkipped("table's log", fmt.Sprintf("%d of the %s in version %d before that",
			table.FilesSkipped, Count(int64(table.Files), "file"), table.Version))
	}
	if stats.FoldersSkipped > 0 {
		saySkipped("partitions", Count(int64(stats.FoldersSkipped), "folder")+" before that")
	}
	if stats.FilesSkipped > 0 {
		saySkipped("buckets", Count(int64(stats.FilesSkipped), "file")+" before that")
	}
	saySkipped("statistics", describeSkipped(stats.Statistics))
	saySkipped("Bloom filters", describeSkipped(stats.BloomFilter))
	saySkipped("dictionaries", describeSkipped(stats.Dictionary))
	saySkipped("page index", describeSkipped(stats.PageIndex))
	saySkipped("evaluation", describeSkipped(stats.Evaluation))
	if stats.Bytes == 0 {
		c.say(kept)
		return
	}
	if r.BytesRead > stats.Bytes { // Footers may be read twice, or from files that are skipped.
		c.say(fmt.Sprintf("%s, counting all metadata, to search %s", kept, FormatSize(stats.Bytes)))
		return
	}
	percent := 100 * float64(r.BytesRead) / float64(stats.Bytes)
	c.say(fmt.Sprintf("%s of %s (%.1f%%)", kept, FormatSize(stats.Bytes), percent))
}

func describeSkipped(skipped arrowbridge.Skipped) string {
	rows := Count(skipped.Rows, "row")
	if skipped.RowGroups == 0 {
		return rows
	}
	return fmt.Sprintf("%s (%s)", rows, Count(int64(skipped.RowGroups), "row group"))
}
