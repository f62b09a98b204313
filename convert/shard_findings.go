package convert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/chevron/chevron/convert/internal/text"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/version"
)

// findings are what consecutive shards have learned about the types of their text. They travel as one line of JSON.
type findings struct {
	Version string   `json:"version"`
	First   int      `json:"first"`  // the number of the first of those shards
	Count   int      `json:"count"`  // of all shards of the job
	Shares  []string `json:"shares"` // a digest of each shard's files
	text.Findings
}

func (f *findings) encode() ([]byte, error) {
	line, err := json.Marshal(f)
	return append(line, '\n'), err
}

// Survey reads the share of the inputs that opts.Shard names, and returns what that says about the types of CSV or
// JSON, as one line. The lines of all shards, in any order, make Options.Findings.
func Survey(ctx context.Context, inputs []string, opts Options) ([]byte, error) {
	if opts.Decryption != nil {
		return nil, usage("%w would show values as plain text, so a job with keys cannot have it; "+
			"without findings each shard scans all input, unless it has %w", setting.PrintFindings, setting.Schema)
	}
	opts.Shard = cmp.Or(opts.Shard, dataset.Shard{Index: 1, Count: 1})
	j := newJob(ctx, inputs, opts)
	defer j.close()
	if err := j.start(); err != nil {
		return nil, err
	}
	found := findings{
		Version: version.Number, First: j.Shard.Index, Count: j.Shard.Count, Shares: []string{shareDigest(j.source)},
	}
	if src, infers := j.source.(inferringSource); infers {
		var err error
		if found.Findings, err = src.Survey(); err != nil {
			return nil, err
		}
	}
	return found.encode()
}

// MergeFindings makes one line of those of all shards. It means the same, and is far shorter if they are many.
func MergeFindings(lines []byte) ([]byte, error) {
	merged, err := mergeFindings(lines)
	if err != nil {
		return nil, err
	}
	return merged.encode()
}

func mergeFindings(lines []byte) (*findings, error) {
	all, err := decodeFindings(lines)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b findings) int { return cmp.Compare(a.First, b.First) })
	merged := &findings{Version: version.Number, First: 1, Count: all[0].Count}
	for _, f := range all {
		nextShard := len(merged.Shares) + 1
		if f.Count != merged.Count || f.First < nextShard {
			return nil, fmt.Errorf("%w: these are of more than one job, or have a shard twice", setting.Findings)
		}
		if f.First > nextShard {
			break
		}
		if err := merged.Append(f.Findings); err != nil {
			return nil, fmt.Errorf("%w: %w", setting.Findings, err)
		}
		merged.Shares = append(merged.Shares, f.Shares...)
	}
	if len(merged.Shares) != merged.Count || merged.Shape == nil {
		return nil, fmt.Errorf("%w: those of shard %d/%d are missing", setting.Findings, len(merged.Shares)+1, merged.Count)
	}
	return merged, nil
}

// decodeFindings returns at least one.
func decodeFindings(lines []byte) ([]findings, error) {
	var all []findings
	decoder := json.NewDecoder(bytes.NewReader(lines))
	for len(all) == 0 || decoder.More() {
		var f findings
		if err := decoder.Decode(&f); err != nil {
			// The cause is not wrapped, so that no caller takes an io.EOF here for the end of its own input.
			return nil, fmt.Errorf("%w: this is not what %w prints: %s", setting.Findings, setting.PrintFindings, err.Error())
		}
		if f.Version != version.Number {
			return nil, fmt.Errorf("%w: these are of version %q, and this is %s", setting.Findings, f.Version, version.Number)
		}
		all = append(all, f)
	}
	return all, nil
}

// shareDigest identifies what a source reads, so that a shard notices inputs that came or went since its survey.
func shareDigest(src source) string {
	return digest(append(redacted(src.Files()), src.Describe().shareSizes...))
}

// loadFindings decodes Options.Findings, and checks that they are of this job.
func (j *job) loadFindings() error {
	if j.Findings == nil {
		return nil
	}
	found, err := mergeFindings(j.Findings)
	if err != nil {
		return err
	}
	j.findings = found
	if j.Shard.Count == 0 {
		return nil
	}
	if found.Count != j.Shard.Count {
		return usage("%w: these are of %d shards, not %d", setting.Findings, found.Count, j.Shard.Count)
	}
	if found.Shares[j.Shard.Index-1] != shareDigest(j.source) {
		return fmt.Errorf("%w: these are of other inputs, or the inputs have changed since", setting.Findings)
	}
	return nil
}
