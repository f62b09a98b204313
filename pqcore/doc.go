// Package pqcore reads and writes the Parquet format, with no Arrow in it.
//
// A file is row groups, a row group is one chunk for each leaf column, and a chunk is pages:
//
//	"PAR1"
//	row group:  chunk:  [dictionary page]  data page ...     page:  header  [levels]  values
//	            ...
//	            [Bloom filters]
//	...
//	[column indexes]  [offset indexes]
//	footer  its length  "PAR1"
//
// [Open] reads the footer and [File.Chunk] the metadata of one chunk. A [ColumnReader] decodes a chunk into a [Vector],
// whose buffers are already laid out as Arrow's, and a [Writer] takes Vectors. Most programs want package arrowbridge.
package pqcore
