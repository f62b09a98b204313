// Package dataset reads and writes a folder of Parquet files as one table.
//
//	trips/
//	  _SUCCESS
//	  city=Oslo/part-00000-5f1c0a9e2b7d4c13.parquet
//	  city=Rome/part-00000-5f1c0a9e2b7d4c13.parquet
//
// [Open] matches the files' columns by name, adds those that the folders spell, and skips the folders and buckets that
// a filter rules out. A [Writer] partitions, buckets and sorts rows as Spark does, in bounded memory. [Compact]
// rewrites a dataset in files of a good size.
//
// A folder may have one writer at a time, or several that append. For more than that, see package delta.
package dataset
