//go:build unix

package e2e

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var manyRows = "id,name\n" + strings.Repeat("12345,some text\n", 1<<16)

func TestASignalLeavesNoFile(t *testing.T) {
	// A child inherits signals that are ignored, as they are in a background job, but not those that are handled.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	defer signal.Reset(syscall.SIGINT)
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		dir := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "csv2pq", "-", "-o", filepath.Join(dir, "out.parquet"), "--temp-dir", dir)
		stdin, err := cmd.StdinPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = io.WriteString(stdin, manyRows) // and the pipe stays open
		check(t, err)
		for deadline := time.Now().Add(time.Minute); len(list(t, dir)) == 0; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("no output was started")
			}
		}
		check(t, cmd.Process.Signal(sent))
		err = cmd.Wait()
		if left := list(t, dir); len(left) > 0 || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != sent {
			t.Errorf("%v: ended with %v and left %v", sent, err, left)
		}
	}
}

func list(t *testing.T, dir string) []os.DirEntry {
	entries, err := os.ReadDir(dir)
	check(t, err)
	return entries
}

func TestAClosedPipeIsAnError(t *testing.T) {
	dir := t.TempDir()
	r, w, err := os.Pipe()
	check(t, err)
	check(t, r.Close())
	defer w.Close()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "csv2pq", "-", "-o", "-", "--report", filepath.Join(dir, "report.json"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(manyRows), w, &stderr
	err = cmd.Run()
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "broken pipe") || len(list(t, dir)) > 0 {
		t.Errorf("ended with %v, said %q and left %v", err, &stderr, list(t, dir))
	}
}

func TestAFullDiskLeavesNoFile(t *testing.T) {
	for _, command := range []string{
		"csv2pq - -o out --compression none --column-encoding name=plain",
		"csv2pq - -o - | pq2arrow - -o out",
	} {
		dir := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -f 100; "+command)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(manyRows)
		said, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(said, []byte("writing out")) || len(list(t, dir)) > 0 {
			t.Errorf("%s ended with %v, said %q and left %v", command, err, said, list(t, dir))
		}
	}
}
