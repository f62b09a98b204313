// Package bench times Chevron's Go API beside arrow-go's pqarrow and parquet-go, and the floor of each job.
//
// CHEVRON_DATA names the folder that workloads.py filled. CONTRIBUTING.md has the commands.
package bench
