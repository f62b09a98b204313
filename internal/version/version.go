// Package version names this release.
package version

import "runtime/debug"

// Number is the release's version. It goes into every Parquet file, so it is the same in every build of the source.
const Number = "0.2.0"

// Describe returns Number if the program was built from that release's tag. Otherwise it adds what the source was.
func Describe() string {
	source := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		source = info.Main.Version
	}
	return describe(source)
}

func describe(source string) string {
	switch source {
	case "v" + Number:
		return Number
	case "", "(devel)":
		return Number + " (development build)"
	}
	return Number + " (development build " + source + ")"
}
