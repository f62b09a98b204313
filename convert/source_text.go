package convert

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/convert/internal/text"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/setting"
)

// A textSource reads CSV or JSON. It guesses the types from the first rows, and asks for a second pass if a later row
// overturns the guess. It pushes nothing down.
type textSource struct {
	fileList
	job  *job
	want selection
	opts text.Options

	table     *text.Table // nil until Prepare
	rejects   outputFile  // nil unless TextOptions.Rejects is set
	optional  []string    // the paths with given types that the input may lack
	filesRead int
}

func openText(j *job, in *inputSet) (source, error) {
	files, err := in.filesOf(input.Format.IsText)
	if files == nil {
		return nil, err
	}
	want, err := j.pushDown(files)
	if err != nil {
		return nil, err
	}
	s := &textSource{fileList: files, job: j, want: want, opts: text.Options(j.Text)}
	s.opts.Types = maps.Clone(s.opts.Types)
	maps.DeleteFunc(s.opts.Types, func(path, _ string) bool { return j.steps.isPathColumn(path) })
	return s, nil
}

func (s *textSource) Remaining() selection { return s.want }

func (s *textSource) Prepare(needs requirements) error {
	j := s.job
	typed, err := j.tableBeforeFlattening()
	if err != nil {
		return err
	}
	s.optional = j.typedPathsIn(typed)
	expected, err := j.existingSchema()
	if err != nil {
		return err
	}
	env := s.quietEnv(j.withoutComputed(expected))
	env.Resources.Notices = j.textNotices()
	onePass := needs.onePass
	if j.Text.Rejects != "" {
		if s.rejects, err = j.createFile(j.Text.Rejects, true); err != nil {
			return err
		}
		env.Rejects = s.rejects
		onePass = onePass || s.rejects.InPlace()
		j.canRepeatPass = j.canRepeatPass && !onePass
	}
	if s.table, err = s.openTable(env); err != nil {
		return err
	}
	// The guess may lack a column that comes late, or have a type that an expression does not suit. With a limit, the
	// pass may end before the row that overturns it.
	_, planErr := j.planTransforms(jobTransforms, s.want, s.table.Schema())
	if onePass || planErr != nil || s.want.limit != nil || j.want.limit != nil {
		return s.table.Settle(j.ctx)
	}
	return nil
}

// withoutComputed leaves out the columns of a table that steps make, since the text holds only what they are made from.
func (j *job) withoutComputed(table *arrow.Schema) *arrow.Schema {
	if table == nil {
		return nil
	}
	changed := j.changedColumns(&j.steps)
	isComputed := func(field arrow.Field) bool {
		for name := range changed {
			if field.Name == name || j.Reshape.Flatten && conform.CameFrom(field.Name, name) {
				return true
			}
		}
		return false
	}
	return arrow.NewSchema(slices.DeleteFunc(table.Fields(), isComputed), new(table.Metadata()))
}

// quietEnv is for a scan that only learns the types. The pass that converts gives the notices and the rejects.
func (s *textSource) quietEnv(expected *arrow.Schema) text.Env {
	j := s.job
	env := text.Env{Resources: j.res, Limits: j.Limits, Expected: expected, Naming: j.parsedReshape.naming}
	env.Resources.Notices = nil
	env.Optional = s.optional
	env.Flattened = j.Reshape.Flatten
	if j.Reshape.Round {
		env.Rounded = &j.rounded
	}
	if j.Text.Rejects != "" {
		env.Rejects = io.Discard
	}
	return env
}

// openTable gives every shard the types that one machine would infer.
func (s *textSource) openTable(env text.Env) (*text.Table, error) {
	j := s.job
	opts := s.opts
	seesAllInput := j.findings == nil && j.Shard.Count <= 1
	if opts.Schema != "" || seesAllInput {
		return text.Open(j.ctx, s.fileList, opts, env)
	}
	found, err := s.findingsOfAllShards(env.Expected)
	if err != nil {
		return nil, err
	}
	isFirstShard := j.Shard.Index <= 1
	return text.OpenWith(j.ctx, found, isFirstShard, s.fileList, opts, env)
}

// findingsOfAllShards returns those that the job was given, or else scans all input for them.
func (s *textSource) findingsOfAllShards(expected *arrow.Schema) (text.Findings, error) {
	j := s.job
	if j.findings != nil {
		return j.findings.Findings, nil
	}
	if j.keyUse == nil {
		j.res.Notices.Tellf("each shard scans all input for its types; %w and %w share that work too",
			setting.PrintFindings, setting.Findings)
	} else { // Findings are refused.
		j.res.Notices.Tellf("each shard scans all input for its types; %w spares it that", setting.Schema)
	}
	files, err := resolveUnsharded(j)
	if err != nil {
		return text.Findings{}, err
	}
	defer files.Close()
	whole, err := text.Open(j.ctx, files, s.opts, s.quietEnv(expected))
	if err != nil {
		return text.Findings{}, err
	}
	if err := whole.Settle(j.ctx); err != nil {
		return text.Findings{}, err
	}
	return whole.Findings(), nil
}

func (s *textSource) Read() (array.RecordReader, error) {
	in, err := s.table.Read(s.job.readContext())
	if err != nil {
		return nil, err
	}
	s.filesRead = len(s.fileList)
	next := func() (arrow.RecordBatch, error) {
		batch, err := batches.Pull(in)
		if errors.Is(err, text.ErrRetry) {
			return nil, errRetry
		}
		return batch, err
	}
	return batches.New(in.Schema(), next, in.Release), nil
}

func (s *textSource) Rewind() error {
	if s.rejects == nil {
		return nil
	}
	return s.rejects.Rewind()
}

func (s *textSource) Commit() error {
	if s.rejects == nil {
		return nil
	}
	j := s.job
	if err := s.table.CheckRejects(j.rows.Load() > 0); err != nil {
		return err
	}
	if err := s.rejects.Commit(); err != nil {
		return err
	}
	switch n := s.table.Rejected(); {
	case n == 1:
		j.res.Notices.Tellf("1 record was rejected; it is in %s", j.Text.Rejects)
	case n > 1:
		j.res.Notices.Tellf("%d records were rejected; they are in %s", n, j.Text.Rejects)
	}
	return nil
}

func (s *textSource) Close() {
	if s.table != nil {
		closeInput(s.table)
	}
	if s.rejects != nil {
		s.rejects.Abort()
	}
	s.fileList.Close()
}

func (s *textSource) Report(report *Report) {
	report.FilesRead = s.filesRead
	report.BytesRead = s.bytesRead()
	if s.table != nil {
		report.Rejected = s.table.Rejected()
	}
}

func (s *textSource) Reject(file string, place origin.Place, reason error) error {
	return s.table.Reject(s.job.ctx, file, place, reason)
}

func (s *textSource) Overturned() bool {
	// If the scan fails, the error that led to it comes earlier in the input.
	overturned, err := s.table.Overturned(s.job.ctx)
	return overturned && err == nil
}

func (s *textSource) SchemaFile() string { return s.table.SchemaFile() }

func (s *textSource) Survey() (text.Findings, error) {
	j := s.job
	if s.isSpare() || j.Text.Schema != "" {
		return text.Findings{}, nil
	}
	found, err := text.Survey(j.ctx, s.fileList, s.opts, s.quietEnv(nil))
	return found, j.unlessChanged(err)
}
