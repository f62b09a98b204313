package resources

// This file names every share of memory, so that the ceiling can be checked in one place. Each function takes the
// memory of the stage that it divides.
//
//	--memory
//	├─ the process itself, and uploads' parts under way
//	└─ a job
//	   ├─ its source:      text blocks, or the files of a table and for each a Parquet scan
//	   ├─ its computation: the batches that are being reshaped, if any are
//	   └─ its destination: a Parquet writer, or a sink of many, with shredding and a sorter in front if it needs them

// DefaultMemory is the ceiling of a job that states none.
const DefaultMemory = 1 << 30

// The commands.

// JobOfProcess is what the --memory of a command leaves for its job. The rest is the program itself, and buffers that
// are not yet in use. Zero stays zero, which is the default.
func JobOfProcess(process int64) int64 {
	const program = 24 << 20
	return max(process-program, (process+3)/4)
}

// HeapLimit is the most that the Go heap, garbage included, may take of a command's --memory. Below the least limit,
// collecting would be all that the process did.
func HeapLimit(process int64) int64 {
	const code, least = 16 << 20, 48 << 20
	return max(process-code, least)
}

// WarmUpHeap is how large a command's heap may grow before the first collection.
func WarmUpHeap(process int64) int64 { return process / 4 }

// Uploads is for the parts that are on their way to a store.
func Uploads(job int64) int64 { return job / 8 }

// Jobs. The source has what the destination leaves.

// ParquetDestination is the share of a destination that writes Parquet. One that sorts, partitions or buckets makes
// better use of memory than the source does, and gets three quarters.
func ParquetDestination(job int64, reorders bool) int64 {
	share := job / 2
	if reorders {
		share += (job - share) / 2
	}
	return share
}

// Shredding is for the batches whose Variants are being shredded. It comes out of ParquetDestination, because the
// source has begun by the time that the need is known.
func Shredding(destination int64) int64 { return destination / 4 }

// StreamDestination is the share of a destination that holds about one batch, such as Arrow IPC.
func StreamDestination(job int64) int64 { return job / 8 }

// DefaultStreamSource is the memory of the source of such a destination when no ceiling is stated. It gains nothing
// from more.
const DefaultStreamSource = DefaultMemory / 2

// CompactionHalf is what the reading of a plain dataset's compaction gets, and its writing too.
func CompactionHalf(job int64) int64 { return job / 2 }

// OptimizeSource is what the reading of a Delta table's compaction gets. Its writing has the rest.
func OptimizeSource(job int64) int64 { return job / 4 }

// A change of a Delta table's rows first searches files, and then rewrites them as a compaction does.

// SearchedFiles is how many of the files a change searches at once.
func SearchedFiles(change int64, files int) int {
	return max(min(int(min(change/(32<<20), 8)), files), 1)
}

// SearchedFile is for the reading of each of those.
func SearchedFile(change int64, together int) int64 { return change / 4 / int64(together) }

// KeySorter is for the keys of an upsert's rows, and of the table's rows that may match them.
func KeySorter(change int64) int64 { return change / 2 }

// RowIDSorter is for the ids that an upsert's rows inherit. It has the share of the search, which has ended by then.
func RowIDSorter(change int64) int64 { return change / 4 }

// KeyFilter is for the Bloom filter of an upsert's keys.
func KeyFilter(change int64) int64 { return change / 8 }

// CompactedGroup is what each of the partitions that are rewritten at once gets, of the reading and of the writing.
func CompactedGroup(stage int64, groups int) int64 { return stage / int64(groups) }

// Computing is for the steps that reshape rows, out of what the destination leaves.
func Computing(job int64) int64 { return job / 4 }

// ComputedInputs is for the batches that are being reshaped. What is made of them has the rest.
func ComputedInputs(computing int64) int64 { return computing / 3 }

// ExplodedBatch is the most that the repeated values in a batch of exploded rows weigh.
func ExplodedBatch(computing int64) int64 { return min(computing/16, 8<<20) }

// ConvertedBatch is about the most that a stage makes at once where values grow: in a cast, an expression, or columns
// that are filled in. Each array has a cost of its own, so it is more where there are thousands.
func ConvertedBatch(stage int64, columns int) int64 {
	const least, perColumn = 1 << 20, 1 << 10
	return max(min(stage/16, 16<<20), least, perColumn*int64(columns))
}

// grownRow is the most that nulls and repeats may make of a single row, which cannot be cut. A job that states no
// ceiling would rather pass the default than fail, so it refuses only a row that few machines could convert.
func grownRow(job int64) int64 {
	if job == 0 {
		return 8 * DefaultMemory
	}
	return max(job/8, 8<<20)
}

// DiffSource is what the reading of each of two compared inputs gets. It is less if they are sorted by a key.
func DiffSource(job int64, sorts bool) int64 {
	if sorts {
		return max(job/4, 1)
	}
	return max(job/2, 1)
}

// DiffSorter is what the sorter of each compared input gets. So does that of its rows with repeated keys, which starts
// once the reading has ended.
func DiffSorter(job int64) int64 { return job / 4 }

// ProfileSource is what the reading of a profiled input gets. The summaries of its columns have the rest.
func ProfileSource(job int64) int64 { return job - job/3 }

// ProfiledColumn is for the summary of each column and nested field.
func ProfiledColumn(summaries int64, columns int) int64 { return summaries / int64(columns) }

// Sources.

// ReadAhead is for the bytes of a remote file that is read from its start to its end.
func ReadAhead(source int64) int64 { return min(source/4, 64<<20) }

// Decompressing is for the buffers of all the compressed inputs that are open at once.
func Decompressing(job int64) int64 { return min(job/16, 64<<20) }

// DecompressedStreams is how many such inputs can be afforded.
func DecompressedStreams(decompressing int64) int { return int(max(decompressing/(8<<20), 1)) }

// DecompressedStream is what each has for the bytes that wait to be read, and again for inflating members side by side.
func DecompressedStream(decompressing int64, streams int) int64 {
	return decompressing / int64(2*streams)
}

// TextBlock is the most that one block of CSV or JSON may cost. The blocks in flight together have all of the source's
// memory.
func TextBlock(source int64) int64 { return source / 32 }

// TableSlots is the number of equal slots that the scan of many files divides its memory into.
const TableSlots = 32

// TableFile is the share of a file that takes so many slots.
func TableFile(source int64, slots int) int64 { return source / TableSlots * int64(slots) }

// The scan of one Parquet file has four quarters: fetched ranges, pages and dictionaries, decoded batches that wait,
// and the batches being decoded or in the consumer's hands.

// FileCache is each of the two caches of a file that readers share: its bounds, and its indexes and Bloom filters.
func FileCache(file int64) int64 { return file / 16 }

// FilteredScan is what each of the two scans of a filtered read gets.
func FilteredScan(reader int64) int64 { return reader / 2 }

// ScanPrefetch is for the ranges of a remote file that are fetched ahead.
func ScanPrefetch(scan int64) int64 { return scan / 4 }

// ScanPages is for the pages and dictionaries that decoders keep from one batch to the next.
func ScanPages(scan int64) int64 { return scan / 4 }

// ScanWindow is for decoded batches that wait for the consumer.
func ScanWindow(scan int64) int64 { return scan / 4 }

// ScanBatch is the size that a batch of wide rows aims for.
func ScanBatch(scan int64) int64 { return min(scan/16, 32<<20) }

// ScanBatchOfManyColumns replaces ScanBatch where pages and dictionaries cannot all be kept, so that fewer batches
// decode them again.
func ScanBatchOfManyColumns(scan int64) int64 { return scan / 9 }

// LeastScanBatch overrules both under a very low ceiling. Each leaf has a cost in each batch, so thousands of them in
// batches of a few rows would crawl, and save little memory.
func LeastScanBatch(leaves int) int64 { return min(2<<10*int64(leaves), 4<<20) }

// Destinations.

// OpenRowGroup is for the row group that a Parquet writer is filling. The one before it may still be on its way out.
// Each chunk's metadata is held until the footer, so tiny chunks of many leaves would take more memory, not less.
func OpenRowGroup(writer int64, leaves int) int64 {
	least := min(4<<10*int64(leaves), 8<<20)
	return max(writer/2, least)
}

// EncodingThreads is the most threads that a Parquet writer can afford. Each needs a backlog of rows and a few copies
// of a page.
func EncodingThreads(writer int64) int {
	const perThread, most = 8 << 20, 1 << 20
	return int(min(1+writer/perThread, most))
}

// PrintingThreads is the most threads that a writer of text can afford. Each has a round of blocks, and perhaps a
// compressor with its chunk.
func PrintingThreads(writer int64) int {
	const perThread, most = 8 << 20, 1 << 20
	return int(min(1+writer/perThread, most))
}

// FilesAfterSorter is for the files that a sorter drains into. The sorter has the rest.
func FilesAfterSorter(destination int64) int64 { return destination / 3 }

// FilesBesideBacklog replaces FilesAfterSorter where the sorter only holds the partitions that had no room for an
// open file. The files that are open meanwhile need as much as it does.
func FilesBesideBacklog(sink int64) int64 { return sink / 2 }

// OpenFiles is for the open row groups of all the files that a sink writes as rows arrive.
func OpenFiles(sink int64) int64 { return sink / 2 }

// KeptRowGroups is what may stay of OpenFiles after a checkpoint. The rest is room for the rows until the next one.
func KeptRowGroups(openFiles int64) int64 { return openFiles - openFiles/4 }

// DirectFiles is how many files of so many columns a sink can afford to write as rows arrive.
func DirectFiles(sink int64, columns int, remote bool) int {
	const (
		mostFiles  = 64
		leastEach  = 8 << 20
		perColumn  = 256 << 10
		uploadPart = 8 << 20
	)
	each := max(leastEach, perColumn*int64(columns))
	if remote {
		// Each file also holds the upload part that it is filling, and those may take a quarter of the memory.
		each = max(each, 4*uploadPart)
	}
	return int(min(max(sink/each, 1), mostFiles))
}

// FirstMeasure is the weight of rows that a sink takes before it first measures OpenFiles. A row may take twice its
// weight.
func FirstMeasure(sink int64) int64 { return OpenFiles(sink) / 2 }

// ClosingFiles is for the small files that a sink finishes in the background, all together.
func ClosingFiles(sink int64) int64 { return sink / 8 }

// A sorter holds half as finished runs. While runs are made, the rest is for the rows that gather and for three copies
// of those being ordered. While they are merged, it is for a block of each run and the rounds under way.

// HeldRuns is for the sorted runs that stay in memory.
func HeldRuns(sorter int64) int64 { return sorter / 2 }

// SortRun is the weight of the most rows that are ordered at once. It leaves room for a long row to pass it.
func SortRun(sorter int64) int64 { return min(sorter/12, 32<<20) }

// MergeRounds is the weight of the rows that a merge orders at once. They take three times that.
func MergeRounds(sorter int64) int64 { return SortRun(sorter) / 2 }

// SortBlock is the size of the batches that a run is stored in.
func SortBlock(sorter int64) int64 { return min(sorter/2048, 256<<10) }

// MergeBlocks is for one block of each run in a merge, with the copies that ordering it takes.
func MergeBlocks(sorter int64) int64 { return sorter / 3 }
