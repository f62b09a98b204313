package convert

import (
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/table/scan"
)

const parquetSchemaAdvice = "pqtool schema prints the one it has"

// A tableReader is one pass over Parquet files, with a selection pushed down. Stats may be called from any goroutine.
type tableReader interface {
	array.RecordReader
	Stats() dataset.Stats
	Files() []string
}

// readOptions pushes a selection down to the Parquet reader.
func (j *job) readOptions(want selection) arrowbridge.ReadOptions {
	opts := scan.ReadOptions(j.res, j.Limits, j.Decryption)
	opts.Columns = want.columns
	opts.Filter = want.filter
	opts.Limit = want.limit
	opts.BatchRows = j.BatchRows
	opts.Strings = j.Strings
	opts.Int96Unit = j.Int96Unit
	opts.SparkInstants = j.sparkInstants
	opts.Notice = j.res.Notices.Tell
	return opts
}

// A tableSource reads a dataset or a Delta table, whose reader lists, skips and opens the files by itself.
type tableSource struct {
	readOnly
	job    *job
	want   selection
	open   func() (tableReader, error)
	sawAll bool // the names of all columns are known, since no file was skipped unseen

	// The first reader is opened at once, because only it knows the files. The source owns it until a pass takes it.
	mu     sync.Mutex // guards reader and state against Progress
	reader tableReader
	state  readerState
}

type readerState int

const (
	readerUnused readerState = iota
	readerTaken              // by a pass, which releases it
	readerDropped
)

func newTableSource(j *job, want selection, open func() (tableReader, error)) (*tableSource, error) {
	reader, err := open()
	if err != nil {
		return nil, err
	}
	return &tableSource{job: j, want: want, open: open, reader: reader}, nil
}

func (*tableSource) Describe() sourceInfo {
	return sourceInfo{subject: "the input is Parquet", schemaAdvice: parquetSchemaAdvice}
}

func (s *tableSource) Files() []string      { return s.reader.Files() }
func (s *tableSource) Remaining() selection { return s.want.onlyLimit() }

func (s *tableSource) Prepare(requirements) error { return s.job.checkRenamed(s.sawAll) }

// Check has nothing to do, since the reader checks each file as it reads it.
func (*tableSource) Check() error { return nil }

func (s *tableSource) Reads(path string, info fs.FileInfo) bool {
	if info == nil {
		return slices.ContainsFunc(s.Files(), func(name string) bool {
			return name == path || location.SameURL(name, path)
		})
	}
	return slices.ContainsFunc(s.Files(), func(name string) bool {
		other, err := os.Stat(name)
		return err == nil && os.SameFile(info, other)
	})
}

func (s *tableSource) Read() (array.RecordReader, error) {
	reader := s.reader
	if s.state != readerUnused {
		var err error
		if reader, err = s.open(); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reader = reader
	s.state = readerTaken
	return reader, nil
}

func (s *tableSource) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == readerUnused {
		s.reader.Release()
		s.state = readerDropped
	}
}

func (s *tableSource) Progress() (done, total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state != readerTaken {
		return 0, 0
	}
	stats := s.reader.Stats()
	return min(stats.BytesRead, stats.TotalBytes), stats.TotalBytes
}

func (s *tableSource) Report(report *Report) {
	stats := s.reader.Stats()
	report.Parquet = &stats
	report.FilesRead = stats.FilesRead
	report.BytesRead = stats.BytesRead
}
