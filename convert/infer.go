package convert

import (
	"context"
	"fmt"

	"github.com/chevron/chevron/convert/internal/text"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/setting"
)

// An inferringSource has no schema of its own, and finds one from its values.
type inferringSource interface {
	source
	// SchemaFile returns the schema as TextOptions.Schema takes it, after Prepare.
	SchemaFile() string
	// Reject sets aside a record that a step has failed on. TextOptions.Rejects must be set.
	Reject(file string, place origin.Place, reason error) error
	// Overturned settles the types after a pass has failed, and reports whether they differ from those that it had.
	Overturned() bool
	// Survey returns what a shard's share of the inputs says about the types. It needs no Prepare.
	Survey() (text.Findings, error)
}

// InferSchema scans CSV or JSON inputs and returns all their columns and types, as TextOptions.Schema takes them.
func InferSchema(ctx context.Context, inputs []string, opts Options) (string, error) {
	j := newJob(ctx, inputs, opts)
	defer j.close()
	if err := j.start(); err != nil {
		return "", err
	}
	src, infers := j.source.(inferringSource)
	if !infers {
		info := j.source.Describe()
		return "", fmt.Errorf("%s, and only CSV and JSON have a schema to infer; %s", info.subject, info.schemaAdvice)
	}
	if err := j.prepareSource(requirements{onePass: true}); err != nil {
		return "", err
	}
	return src.SchemaFile(), nil
}

// checkInferenceOptions refuses the options that a source with a schema of its own would silently ignore.
func (j *job) checkInferenceOptions() error {
	t := j.Text
	given := t.AllText || t.Schema != "" || t.Rejects != ""
	_, infers := j.source.(inferringSource)
	if !infers && t.AsVariant != "" {
		return usage("%s, and %w is for JSON; %w converts a column", j.source.Describe().subject,
			setting.AsVariant, setting.Type.For("COLUMN", "variant"))
	}
	if infers || !given {
		return nil
	}
	return usage("%s, and %w, %w and %w are for CSV and JSON", j.source.Describe().subject,
		setting.AllText, setting.Schema, setting.Rejects)
}
