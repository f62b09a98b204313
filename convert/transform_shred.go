package convert

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// A ShredMode says which Variants are shredded in a Parquet file or a dataset.
type ShredMode int

// The modes.
const (
	// ShredAuto keeps the shredding of stored Variants. Those that are built or merged are shredded if no row is null.
	ShredAuto ShredMode = iota
	// ShredAlways also shreds the others, although DuckDB before 1.5.2 then fails on their null rows.
	ShredAlways
	// ShredNever writes no shredding, not even the input's.
	ShredNever
)

// chooseShredMode sets the form in which a Parquet destination gets Variants.
func (j *job) chooseShredMode(mode ShredMode, isTable bool) error {
	switch mode {
	case ShredAuto:
		j.variantForm = conform.WithRequiredGroups
	case ShredAlways:
		j.variantForm = conform.WithVariantsToShred
	case ShredNever:
		j.variantForm = conform.WithUnshreddedVariants
	default:
		return usage("%w has no mode %d", setting.Shred, mode)
	}
	if isTable && mode == ShredAlways {
		return usage("%w is not for a Delta table, whose properties decide that", setting.ShredAlways)
	}
	if !isTable {
		j.shred = mode
	}
	return nil
}

// A shredding is chosen from this many first rows, or from fewer once they have this weight. Both follow from the rows
// alone, so the output does not depend on where batches end.
const shreddingSampleRows, shreddingSampleWeight = 4096, 4 << 20

// Before 1.5.2, DuckDB decodes the metadata of each row that has no typed_value, even if the row is null. No valid
// layout avoids that. Writing Variant's null there, as DuckDB does, would change what other engines see.
const nullVariantReason = "has null rows, which DuckDB before 1.5.2 cannot read in a shredded Variant"

// shredVariants shreds the Variants that the job has built or rebuilt. Unlike the other transforms, it has to read some
// rows before it knows its schema. It takes over the caller's reference to in, even if it fails.
func (j *job) shredVariants(in array.RecordReader) (array.RecordReader, error) {
	j.shreddingMemory = 0
	if j.shred == ShredNever || !conform.NeedsShredding(in.Schema()) {
		return in, nil
	}
	j.shreddingMemory = resources.Shredding(j.parquetMemory)
	sample, all, err := readSample(in)
	defer releaseBatches(sample)
	var shredding *conform.Shredding
	if err == nil {
		shredding, err = conform.NewShredding(j.res.Allocator, in.Schema(), sample, j.shred == ShredAuto)
	}
	if err != nil {
		all.Release()
		return nil, err
	}
	for _, name := range shredding.Spared {
		j.res.Notices.Tellf("column %s is not shredded, because it %s; %w shreds it",
			colpath.Format(name), nullVariantReason, setting.ShredAlways)
	}
	watched := batches.New(all.Schema(), func() (arrow.RecordBatch, error) {
		return j.pullForShredding(all, shredding)
	}, all.Release)
	shred := oneToOne(shredding.Schema, func(batch arrow.RecordBatch, _ *cursor) (arrow.RecordBatch, error) {
		return shredding.Apply(batch)
	})
	res := j.res.WithMemory(j.shreddingMemory)
	sliced := inSlices(shredding.Growth(all.Schema()), res, shred)
	c := j.newComputation(sliced.each, watched)
	c.memory = res.Memory
	c.growth = resources.ConvertedBatch(res.Memory, shredding.Schema.NumFields())
	return batches.New(shredding.Schema, c.next, c.close), nil
}

// readSample returns the first rows of in, and a reader of all its rows that takes over the caller's reference. The
// caller releases both, even after an error.
func readSample(in array.RecordReader) (sample []arrow.RecordBatch, all array.RecordReader, err error) {
	var ahead []arrow.RecordBatch
	next := func() (arrow.RecordBatch, error) {
		if len(ahead) == 0 {
			return batches.Pull(in)
		}
		batch := ahead[0]
		ahead[0] = nil
		ahead = ahead[1:]
		return batch, nil
	}
	all = batches.New(in.Schema(), next, func() {
		releaseBatches(ahead)
		in.Release()
	})
	for rows, weight := shreddingSampleRows, int64(shreddingSampleWeight); rows > 0 && weight > 0; {
		batch, err := batches.Pull(in)
		if batch == nil {
			return sample, all, err
		}
		ahead = append(ahead, batch)
		end, taken := arrays.Cut(batch, 0, min(int(batch.NumRows()), rows), weight)
		sample = append(sample, arrays.Slice(batch, 0, end))
		rows -= end
		weight -= taken
	}
	return sample, all, nil
}

func releaseBatches(list []arrow.RecordBatch) {
	for _, batch := range list {
		batch.Release()
	}
}

// pullForShredding returns the next batch. If that shows the first null in a shredded column, it asks for a pass
// without shredding, where one can be made.
func (j *job) pullForShredding(in array.RecordReader, shredding *conform.Shredding) (arrow.RecordBatch, error) {
	batch, err := batches.Pull(in)
	if batch == nil || j.shred == ShredAlways {
		return batch, err
	}
	for _, name := range shredding.ColumnsWithNulls(batch) {
		if !j.canRepeatPass {
			j.res.Notices.Tellf("column %s is shredded, but %s; %w avoids that",
				colpath.Format(name), nullVariantReason, setting.ShredNever)
			continue
		}
		batch.Release()
		j.shred = ShredNever
		j.res.Notices.Tellf("no Variant is shredded, because column %s %s; %w shreds them",
			colpath.Format(name), nullVariantReason, setting.ShredAlways)
		return nil, errRetry
	}
	return batch, nil
}
