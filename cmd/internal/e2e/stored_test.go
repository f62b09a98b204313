package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestWhatEachReleaseStoredStillOpens runs the same scripts on a copy of each folder of frozen files.
func TestWhatEachReleaseStoredStillOpens(t *testing.T) {
	folders, err := filepath.Glob(root + "/testdata/formats/*")
	check(t, err)
	if len(folders) == 0 {
		t.Fatal("there are no frozen files")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:                 "testdata/stored",
				RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					env.Setenv("GORACE", os.Getenv("GORACE"))
					return os.CopyFS(env.WorkDir, os.DirFS(folder))
				},
				Condition: func(condition string) (bool, error) { return isStored(folder, condition) },
				Cmds:      map[string]func(*testscript.TestScript, bool, []string){"holds": holds},
			})
		})
	}
}

// isStored answers [stored:NAME], which is false for a release that could not write that kind of file.
func isStored(folder, condition string) (bool, error) {
	name, ok := strings.CutPrefix(condition, "stored:")
	if !ok {
		return false, fmt.Errorf("there is no condition %q", condition)
	}
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil, nil
}

// holds checks that every file that matches a pattern has the rows of a file of JSON Lines.
func holds(ts *testscript.TestScript, _ bool, args []string) {
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	if len(paths) == 0 {
		ts.Fatalf("nothing matches %s: %v", args[0], err)
	}
	for _, path := range paths {
		// The column of JSON is compared as text, which shows that every byte of it is kept.
		ts.Check(ts.Exec("pqtool", "cat", path, "--to", "jsonl", "--type", "json=string"))
		if got := ts.ReadFile("stdout"); got != ts.ReadFile(args[1]) {
			ts.Fatalf("%s has other rows than %s:\n%s", path, args[1], got)
		}
	}
}
