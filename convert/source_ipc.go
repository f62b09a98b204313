package convert

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrowipc"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/scan"
)

// ipcBufferSize is the size of the reads from an IPC stream, whose messages have many small headers.
const ipcBufferSize = 64 << 10

// An ipcSource reads Arrow IPC files and streams, and any Parquet files that are named among them, one after another.
// A pipe shows its schema only in its turn, so beside one all inputs must be alike once they are selected and cast.
type ipcSource struct {
	fileList
	readOnly
	job  *job
	want selection
	// isPreview is set if the inputs will be read again.
	isPreview bool

	// These count the current pass.
	ipcFilesRead int
	parquet      parquetCounts
}

func openIPC(j *job, in *inputSet) (source, error) {
	files, err := in.filesOf(func(f input.Format) bool { return f == input.Arrow || f == input.Parquet })
	if files == nil {
		return nil, err
	}
	if j.Shard.Count > 0 && !files.isDivided() {
		return nil, fmt.Errorf("%w cannot divide Parquet and Arrow files together; convert them separately", setting.Shard)
	}
	want, err := j.pushDown(files)
	if err != nil {
		return nil, err
	}
	return &ipcSource{fileList: files, job: j, want: want}, nil
}

func (s *ipcSource) Describe() sourceInfo {
	info := s.fileList.Describe()
	info.schemaAdvice = "pqtool head shows its columns and types"
	return info
}

func (s *ipcSource) Remaining() selection { return s.want.onlyLimit() }

func (s *ipcSource) Read() (array.RecordReader, error) {
	s.ipcFilesRead = 0
	s.parquet = parquetCounts{}
	whole := s
	if s.isDivided() { // All shards must agree on the columns and their types.
		all, err := resolveUnsharded(s.job)
		if err != nil {
			return nil, err
		}
		defer all.Close()
		whole = &ipcSource{fileList: all, job: s.job, want: s.want}
	}
	schemas, err := whole.differingSchemas()
	if err != nil {
		return nil, err
	}
	if schemas == nil {
		return s.readInTurn()
	}
	in, err := s.readUnited(whole, schemas)
	if err != nil && slices.ContainsFunc(s.want.columns, isNestedPath) {
		return s.readInTurn() // The inputs may differ only in fields that are not wanted.
	}
	return in, err
}

func isNestedPath(text string) bool {
	path, err := colpath.Parse(text)
	return err == nil && len(path) > 1
}

// readInTurn reads inputs that must all have the schema of the first.
func (s *ipcSource) readInTurn() (array.RecordReader, error) {
	first := s.fileList[0]
	rest := s.fileList[1:]
	current, err := s.readInput(first, s.want)
	if err != nil {
		return nil, err
	}
	if len(rest) == 0 {
		if err := s.job.checkRenamed(!s.isDivided()); err != nil {
			current.Release()
			return nil, err
		}
		return current, nil
	}
	current = s.job.retyped(current, first)
	schema := schemameta.Continued(current.Schema())
	var rows int64
	next := func() (arrow.RecordBatch, error) {
		for !current.Next() {
			if err := current.Err(); err != nil {
				return nil, err
			}
			if len(rest) == 0 {
				return nil, s.job.checkRenamed(!s.isDivided())
			}
			want := s.want
			if want.limit != nil {
				want.limit = new(*want.limit - rows)
			}
			following, err := s.readInput(rest[0], want)
			if err != nil {
				return nil, err
			}
			current.Release()
			current = s.job.retyped(following, rest[0])
			if difference := describeMisfit(schema, current.Schema()); difference != "" {
				return nil, fault.Input("%s and %s have different columns: %s; %w can choose those they share; "+
					"%w gives a column one type", first.Name, rest[0].Name, difference, setting.Columns, setting.Type)
			}
			rest = rest[1:]
		}
		batch := current.RecordBatch()
		rows += batch.NumRows()
		return origin.Of(batch).Attach(array.NewRecordBatch(schema, batch.Columns(), batch.NumRows())), nil
	}
	return batches.New(schema, next, func() { current.Release() }), nil
}

// readInput reads the wanted columns and rows of one input.
func (s *ipcSource) readInput(file *input.Source, want selection) (array.RecordReader, error) {
	if file.Format == input.Parquet {
		return readParquetFiles(s.job, fileList{file}, want, &s.parquet)
	}
	s.ipcFilesRead++
	in, err := s.readIPC(file, want)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return in, nil
}

func (s *ipcSource) readIPC(file *input.Source, want selection) (array.RecordReader, error) {
	reader, stream, err := s.openReader(file)
	if err != nil {
		return nil, err
	}
	release := func() {
		reader.Close()
		closeInput(stream)
	}
	renamed, want, err := s.skipUnusedColumns(reader, want)
	if err != nil {
		release()
		return nil, err
	}
	var rows int64
	next := func() (arrow.RecordBatch, error) {
		batch, err := reader.Read()
		if err == io.EOF { //nolint:errorlint // to take an error that wraps io.EOF for the end would lose rows
			return nil, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		if s.job.steps.computes || s.job.castsOnWrite || s.job.variantForm != nil {
			batch = origin.From(file.Name, rows).Attach(batch)
		}
		rows += batch.NumRows()
		return batch, nil
	}
	var in array.RecordReader = batches.New(reader.Schema(), next, release)
	if s.job.parsedReshape.naming != nil {
		in = relabelled(in, renamed)
	}
	return s.job.applyTransforms(inputTransforms, want, in)
}

// openReader tells the file format from the stream format. The caller closes the reader, and then the stream.
func (s *ipcSource) openReader(file *input.Source) (*arrowipc.Reader, *input.Stream, error) {
	j := s.job
	limits := arrowipc.Limits(j.Limits)
	isFileFormat := file.Begins(arrowipc.FileMagic)
	open := file.Open
	if isFileFormat {
		open = file.OpenAt
	}
	if !s.isPreview {
		file.LastPass()
	}
	stream, err := open()
	if err != nil {
		return nil, nil, err
	}
	var reader *arrowipc.Reader
	if isFileFormat {
		at, size, _ := stream.At()
		reader, err = arrowipc.NewFileReader(at, size, limits, j.res)
	} else {
		reader, err = arrowipc.NewStreamReader(bufio.NewReaderSize(stream, ipcBufferSize), limits, j.res)
	}
	if err != nil {
		closeInput(stream)
		return nil, nil, err
	}
	return reader, stream, nil
}

// skipUnusedColumns makes the reader decode only the columns that are wanted, and those that the filter reads. It
// returns the input's new names, and what is wanted of it in those.
func (s *ipcSource) skipUnusedColumns(reader *arrowipc.Reader, want selection) (*conform.Renamed, selection, error) {
	renamed, err := s.job.parsedReshape.naming.Apply(reader.Schema())
	if err != nil {
		return nil, selection{}, err
	}
	want, err = want.within(renamed.New, s.job.retyping)
	if err != nil || len(want.columns) == 0 {
		return renamed, want, err
	}
	tested := colpath.FormatEach(expr.Of(want.filter).Names())
	opts := arrowbridge.ReadOptions{Columns: slices.Concat(want.columns, tested), Filter: want.filter}
	if err := scan.ToOldNames(renamed, &opts); err != nil {
		return nil, want, err
	}
	return renamed, want, reader.Project(opts.Columns)
}

func (s *ipcSource) Report(report *Report) {
	s.parquet.report(report)
	report.FilesRead += s.ipcFilesRead
	report.BytesRead = s.bytesRead()
}
