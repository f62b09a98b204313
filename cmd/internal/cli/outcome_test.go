package cli

import (
	"testing"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
)

func TestOutcomeOfAChangeToATable(t *testing.T) {
	made := &delta.Result{Version: 3, Committed: true}
	for want, report := range map[string]convert.Report{
		"wrote 5 rows to 2 files in version 3 of t (9 bytes)": {Rows: 5, FilesWritten: 2, BytesWritten: 9, Commit: made},
		"made version 3 of t":      {Rows: 5, Commit: made},
		"made no new version of t": {Commit: &delta.Result{Version: 3}},
	} {
		report.Output = "t"
		if got := outcome(report); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
