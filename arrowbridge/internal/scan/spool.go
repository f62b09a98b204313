package scan

import (
	"github.com/chevron/chevron/arrowbridge/internal/rowrange"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/pqcore"
)

const (
	// minSpoolTasks is the fewest tasks that repay writing the values and reading them back.
	minSpoolTasks = 4
	// maxSpoolTasks bounds the temporary files to so many batches.
	maxSpoolTasks = 32
	// A spool has several files because the kernel lets one thread at a time write to a file.
	// BenchmarkThousandsOfColumns is slower with one. Handles are scarce, so it has them only for many leaves.
	maxSpoolFiles      = 16
	leavesPerSpoolFile = 64
)

// A spool turns columns into rows by way of temporary files. When thousands of columns each have a large dictionary
// or page, those cannot all be held, and decoding them again for each batch takes time that grows with the square of
// the rows. Each decoder then decodes many tasks at once, and puts the results aside.
// BenchmarkThousandsOfColumns shows the gain, and docs/performance.md has its figures.
type spool struct {
	files    []*tempfile.File
	rows     rowrange.Range
	taskRows int64
	mem      pool.Allocator // for the buffers that arrays take over
	scratch  *pool.Pool     // for levels
}

// A spooledColumn is what one decoder has put in a spool and not yet taken back.
type spooledColumn struct {
	spool   *spool
	file    *tempfile.File
	vectors []spooledVector
}

// A spooledVector has its buffers in the file, one after another in this order.
type spooledVector struct {
	offset             int64
	rows, slots, nulls uint32
	sizes              [vectorBuffers]uint32 // in bytes
}

const (
	validBuffer = iota
	dataBuffer
	offsetsBuffer
	defBuffer
	repBuffer
	vectorBuffers
)

// rowsToSpool returns the start of the first range, if a spool for it is worth having. The spool must end where a
// task does, so it leaves out a last, partial task that would go on into the next range.
func rowsToSpool(sizes groupSizes, ranges []rowrange.Range) (rows rowrange.Range, ok bool) {
	rows = ranges[0]
	taskRows := int64(sizes.taskRows)
	wholeTasks := rows.Rows() / taskRows
	if !sizes.needsSpool || wholeTasks < minSpoolTasks {
		return rowrange.Range{}, false
	}
	if len(ranges) > 1 || wholeTasks >= maxSpoolTasks {
		rows.To = rows.From + min(wholeTasks, maxSpoolTasks)*taskRows
	}
	return rows, true
}

// startSpool creates the files and shares them out among the group's leaves, which have one decoder each.
func startSpool(source Source, group *groupState, rows rowrange.Range) error {
	s := &spool{rows: rows, taskRows: int64(group.taskRows), mem: source.Resources.Allocator, scratch: source.Scratch}
	for range min(1+len(group.sets)/leavesPerSpoolFile, 2*source.Resources.Threads, maxSpoolFiles) {
		file, err := source.Resources.Temp().Create()
		if err != nil {
			s.close()
			return err
		}
		s.files = append(s.files, file)
	}
	group.spool = s
	for i, set := range group.sets {
		// Batches of indices keep their dictionary alive anyway, so a spool would save nothing.
		if decoder := set.decoders[0]; !decoder.Indices {
			decoder.spooled = &spooledColumn{spool: s, file: s.files[i%len(s.files)]}
		}
	}
	return nil
}

func (s *spool) close() {
	for _, file := range s.files {
		_ = file.Close() // nothing in it is needed any more
	}
}

// fillSpool decodes the very Vectors that the spool's tasks would ask for, so batches end where they would without it.
func (d *columnDecoder) fillSpool(file *pqcore.File) error {
	rows := d.spooled.spool.rows
	taskRows := d.spooled.spool.taskRows
	d.spooled.vectors = make([]spooledVector, 0, rows.Rows()/taskRows+1)
	for from := rows.From; from < rows.To; from = d.reader.Row() {
		taskEnd := from + taskRows - (from-rows.From)%taskRows
		if err := d.spoolVector(file, rowrange.Range{From: from, To: min(taskEnd, rows.To)}); err != nil {
			return err
		}
	}
	return nil
}

func (d *columnDecoder) spoolVector(file *pqcore.File, rows rowrange.Range) error {
	var v pqcore.Vector
	defer file.Release(&v)
	if err := d.decode(&v, []rowrange.Range{rows}); err != nil {
		return err
	}
	return d.spooled.push(&v)
}

// push writes a copy of v to the file.
func (c *spooledColumn) push(v *pqcore.Vector) (err error) {
	buffers := [vectorBuffers][]byte{
		validBuffer:   v.Valid,
		dataBuffer:    v.Data,
		offsetsBuffer: unsafecast.Bytes(v.Offsets),
		defBuffer:     unsafecast.Bytes(v.Def),
		repBuffer:     unsafecast.Bytes(v.Rep),
	}
	stored := spooledVector{rows: uint32(v.Rows), slots: uint32(v.Len), nulls: uint32(v.Nulls)}
	for i, buffer := range buffers {
		stored.sizes[i] = uint32(len(buffer))
	}
	stored.offset, err = c.file.Append(buffers[:]...)
	c.vectors = append(c.vectors, stored)
	return err
}

// pop reads the earliest Vector back. The caller releases v, even after an error.
func (c *spooledColumn) pop(v *pqcore.Vector) error {
	stored := c.vectors[0]
	c.vectors = c.vectors[1:]
	var buffers [vectorBuffers][]byte
	for i, size := range stored.sizes {
		mem := c.spool.mem
		if i == defBuffer || i == repBuffer {
			mem = c.spool.scratch
		}
		buffers[i] = pool.Make[byte](mem, int(size))
	}
	*v = pqcore.Vector{
		Rows:    int(stored.rows),
		Len:     int(stored.slots),
		Nulls:   int(stored.nulls),
		Valid:   buffers[validBuffer],
		Data:    buffers[dataBuffer],
		Offsets: unsafecast.Slice[int32](buffers[offsetsBuffer]),
		Def:     unsafecast.Slice[uint16](buffers[defBuffer]),
		Rep:     unsafecast.Slice[uint16](buffers[repBuffer]),
	}
	offset := stored.offset
	for _, buffer := range buffers {
		if _, err := c.file.ReadAt(buffer, offset); err != nil {
			return err
		}
		offset += int64(len(buffer))
	}
	return nil
}
