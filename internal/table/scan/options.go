package scan

import (
	"context"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/pqcore"
)

const (
	// bytesPerSlot is how much of a file earns it one more slot of memory.
	bytesPerSlot = 1 << 20
	// largeFileSlots lets two large files be open, so that the next is ready when the current one ends.
	largeFileSlots = resources.TableSlots / 2
	// threadsPerSlot is what each slot after the first adds to the one thread of a small file.
	threadsPerSlot = 4
)

// slotsOf returns how many slots of memory a file takes. The files of a short table divide all of them.
func (t *Table) slotsOf(file int) int {
	slots := largeFileSlots
	if size := t.Files[file].Size; size >= 0 {
		slots = int(min(size/bytesPerSlot+1, largeFileSlots))
	}
	return max(slots, resources.TableSlots/len(t.Files))
}

// ReadOptions returns the options that every read of a job's files starts from. They choose neither columns nor rows,
// and pass on no notices.
func ReadOptions(res resources.Resources, limits pqcore.Limits, keys *pqcore.Decryption) arrowbridge.ReadOptions {
	return arrowbridge.ReadOptions{
		Threads: res.Threads, Memory: res.Memory, TempDir: res.TempDir, Allocator: res.Allocator,
		Limits: limits, Decryption: keys,
	}
}

func resourcesOf(ctx context.Context, opts *arrowbridge.ReadOptions) resources.Resources {
	return resources.New(ctx, resources.Options{
		Threads:   opts.Threads,
		Memory:    opts.Memory,
		TempDir:   opts.TempDir,
		Allocator: opts.Allocator,
		Notice:    opts.Notice,
	})
}

// resourcesOfFile returns the share of a file that takes so many slots.
func resourcesOfFile(table resources.Resources, slots int) resources.Resources {
	file := table.WithMemory(resources.TableFile(table.Memory, slots))
	if slots < largeFileSlots {
		return file.WithThreads(1 + threadsPerSlot*(slots-1))
	}
	return file
}

// footerOptions returns those of a table's options that decide a file's Arrow schema.
func footerOptions(table *arrowbridge.ReadOptions, f *File) arrowbridge.ReadOptions {
	return arrowbridge.ReadOptions{
		Name:          location.Redact(f.Name),
		Strings:       table.Strings,
		Int96Unit:     table.Int96Unit,
		SparkInstants: table.SparkInstants,
		Limits:        table.Limits,
		Allocator:     table.Allocator,
		Decryption:    table.Decryption,
	}
}

// readOptions returns the options for the rows of an opened file: the table's, with the file's share of the
// resources, its own rows, and the columns and the filter in its own terms.
func (f *fileReader) readOptions(ctx context.Context, table *arrowbridge.ReadOptions) (arrowbridge.ReadOptions, error) {
	opts := *table
	opts.Name = location.Redact(f.Name)
	opts.Threads = f.res.Threads
	opts.Memory = f.res.Memory
	opts.Allocator = f.res.Allocator
	opts.Notice = f.res.Notices.Tell
	opts.RowGroups = f.RowGroups
	opts.Rows = nil
	if f.query != nil {
		stored, err := f.storedSchema(ctx, table)
		if err != nil {
			return opts, err
		}
		if err := f.translate(stored, &opts); err != nil {
			return opts, f.named(err)
		}
	}
	if f.Rows != nil {
		rows, err := f.Rows(ctx)
		if err != nil {
			return opts, err
		}
		opts.Rows = append([]arrowbridge.RowRange{}, rows...) // Nil would stand for all rows.
	}
	return opts, nil
}
