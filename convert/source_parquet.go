package convert

import (
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/tablelog"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/internal/table"
)

// openDataset takes folders and patterns that hold Parquet. Every pass reads the files of one listing.
func openDataset(j *job, in *inputSet) (source, error) {
	if !in.mayBeDataset() {
		return nil, nil
	}
	finding, err := table.Search(j.ctx, in.All, table.SearchOptions{
		Storage:          j.Storage,
		Filter:           j.divide(nil, nil).early.filter,
		Naming:           j.parsedReshape.naming,
		SkipOtherFormats: j.From == Parquet,
		Notices:          j.res.Notices,
	})
	if err != nil {
		return nil, err
	}
	if finding.Files == nil { // Another kind of source goes on from what has been listed.
		return nil, nil
	}
	in.close() // The dataset opens its files through the store.
	want, err := j.pushDown(nil)
	if err != nil {
		return nil, err
	}
	src, err := newTableSource(j, want, func() (tableReader, error) {
		return readDataset(j, finding.Files, want, j.Shard)
	})
	if err != nil {
		return nil, err
	}
	src.sawAll = !finding.Files.Pruned() && src.reader.Stats().FilesSkipped == 0
	return src, nil
}

func readDataset(j *job, files *table.Files, want selection, share dataset.Shard) (tableReader, error) {
	files = files.Reshaped(table.Reshaping{
		Naming: j.parsedReshape.naming, Retyping: j.retyping, Drop: want.drop, ForSteps: want.forSteps,
		WholeSchema: true,
	})
	reader, err := files.Open(j.readContext(), j.readOptions(want), shard.Shard(share))
	if err != nil {
		return nil, err
	}
	return datasetReader{reader}, nil
}

// A datasetReader is the tableReader of plain Parquet files.
type datasetReader struct{ *table.Reader }

func (r datasetReader) Stats() dataset.Stats { return dataset.Stats(r.Reader.Stats()) }

// A parquetSource reads Parquet files that were named one by one, and so may be pipes or compressed, as one table.
type parquetSource struct {
	fileList
	readOnly
	job    *job
	want   selection
	counts parquetCounts
}

func openParquetFiles(j *job, in *inputSet) (source, error) {
	files, err := in.filesOf(func(f input.Format) bool { return f == input.Parquet })
	if files == nil {
		return nil, err
	}
	want, err := j.pushDown(files)
	if err != nil {
		return nil, err
	}
	return &parquetSource{fileList: files, job: j, want: want}, nil
}

func (s *parquetSource) Describe() sourceInfo {
	info := s.fileList.Describe()
	info.schemaAdvice = parquetSchemaAdvice
	return info
}

func (s *parquetSource) Remaining() selection { return s.want.onlyLimit() }

func (s *parquetSource) Read() (array.RecordReader, error) {
	s.counts = parquetCounts{}
	in, err := readParquetFiles(s.job, s.fileList, s.want, &s.counts)
	if err != nil {
		return nil, err
	}
	if err := s.job.checkRenamed(!s.isDivided()); err != nil {
		in.Release()
		return nil, err
	}
	return in, nil
}

func (s *parquetSource) Report(report *Report) {
	s.counts.report(report)
	report.BytesRead = s.bytesRead()
}

// readParquetFiles reads files as one table, and adds the reader to counts.
func readParquetFiles(j *job, files fileList, want selection, counts *parquetCounts) (array.RecordReader, error) {
	if err := tellOfLog(j, files); err != nil {
		return nil, err
	}
	share := j.Shard
	if files.isDivided() {
		share = dataset.Shard{}
	}
	found, err := table.OfSources(files)
	if err != nil {
		return nil, err
	}
	reader, err := readDataset(j, found, want, share)
	if err != nil {
		return nil, err
	}
	counts.add(reader)
	return reader, nil
}

// tellOfLog gives notice if several files, as a shell expands a pattern to, start in a table that has a log.
func tellOfLog(j *job, files fileList) error {
	path := files[0].Path()
	if len(files) < 2 || path == "" || location.IsURL(path) {
		return nil
	}
	tables, err := tablelog.Governing(j.ctx, j.Storage, path)
	if len(tables) > 0 {
		j.res.Notices.Tell(tables[0].ReadNotice())
	}
	return err
}

// parquetCounts sums the statistics of the Parquet readers that a pass uses one after another.
type parquetCounts struct {
	latest       tableReader // nil if there was none
	earlier      arrowbridge.Stats
	earlierFiles int
}

// add is called when the reader before has ended.
func (c *parquetCounts) add(reader tableReader) {
	if c.latest != nil {
		stats := c.latest.Stats()
		c.earlier.Add(stats.Stats)
		c.earlierFiles += stats.FilesRead
	}
	c.latest = reader
}

func (c *parquetCounts) report(report *Report) {
	if c.latest == nil {
		return
	}
	stats := c.latest.Stats()
	stats.Add(c.earlier)
	report.Parquet = &stats
	report.FilesRead = c.earlierFiles + stats.FilesRead
}
