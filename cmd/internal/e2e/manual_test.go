//go:build unix

package e2e

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readPage(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(root, name))
	check(t, err)
	return string(text)
}

// TestTheManualsCommands runs, in order, each line of a sh block that starts with one of our commands.
func TestTheManualsCommands(t *testing.T) {
	for _, page := range []string{"README.md", "docs/checking.md", "docs/commands.md", "docs/delta.md",
		"docs/expressions.md", "docs/filters.md", "docs/pqtool.md", "docs/reshaping.md", "docs/spark.md"} {
		dir := t.TempDir()
		ran := 0
		check(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(root+"/testdata")))
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readPage(t, page), -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
				if name, _, _ := strings.Cut(line, " "); commands[name] == nil {
					continue
				}
				cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
				cmd.Dir = dir
				ran++
				if said, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %s%v: %s", page, line, err, said)
				}
			}
		}
		if ran == 0 {
			t.Errorf("%s has no commands", page)
		}
	}
}

func TestTheManualNamesEveryFlag(t *testing.T) {
	pages, err := filepath.Glob(root + "/docs/*.md")
	check(t, err)
	var manual string
	for _, page := range pages {
		manual += readPage(t, "docs/"+filepath.Base(page))
	}
	for names := slices.Collect(maps.Keys(commands)); len(names) > 0; names = names[1:] {
		name := names[0]
		help, err := exec.CommandContext(t.Context(), "sh", "-c", name+" --help").Output()
		check(t, err)
		for _, sub := range subcommandsIn(string(help)) {
			names = append(names, name+" "+sub)
		}
		for _, flag := range regexp.MustCompile(`--[a-z0-9-]+`).FindAllString(string(help), -1) {
			if !regexp.MustCompile(flag + `[^a-z0-9-]`).MatchString(manual) {
				t.Errorf("docs/ lacks %s %s", name, flag)
			}
		}
	}
}
