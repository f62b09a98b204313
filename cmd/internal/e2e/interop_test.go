//go:build interop

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/internal/testutil/storagetest"
)

// TestOtherEngines runs the Python tests in testdata/interop, which call our commands. They share a mock of S3.
func TestOtherEngines(t *testing.T) {
	scripts, err := filepath.Glob("testdata/interop/test_*.py")
	if err != nil || len(scripts) == 0 {
		t.Fatal("found no scripts", err)
	}
	endpoint := storagetest.Serve(t, &storagetest.S3{})
	environment := append(os.Environ(), "CHEVRON_BUCKET="+endpoint+"/"+storagetest.Bucket)
	for name, value := range storagetest.Environment(endpoint) {
		environment = append(environment, name+"="+value)
	}
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			t.Parallel()
			python := cmp.Or(os.Getenv("CHEVRON_PYTHON"), "python3")
			cmd := exec.CommandContext(t.Context(), python, "-B", script)
			cmd.Env = environment
			said, err := cmd.CombinedOutput()
			t.Logf("%s", said)
			if err != nil {
				t.Error(err)
			}
		})
	}
}
