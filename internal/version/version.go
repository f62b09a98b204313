// Package version names this release.
package version

// Number is the release's version. It goes into every Parquet file, so it is the same in every build of the source.
const Number = "0.1.0"
