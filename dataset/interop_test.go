//go:build interop

package dataset_test

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

func TestPyarrowAndDuckDBAgree(t *testing.T) {
	bin := t.TempDir()
	for _, command := range [][]string{
		{"go", "build", "-o", bin, "../cmd/..."},
		{cmp.Or(os.Getenv("CHEVRON_PYTHON"), "python3"), "testdata/peers.py", bin, t.TempDir()},
	} {
		if said, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
}
