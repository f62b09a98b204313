package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Every value of the column ssn starts with secret, and both keys hold keyDigits.
const (
	secret    = "s3cr3t"
	keyDigits = "00112233445566778899aabbccddee"
	keysFile  = "k=" + keyDigits + "01\npii=" + keyDigits + "02\n"
)

func people(from, rows int) []byte {
	text := []byte("id,day,ssn\n")
	for i := from; i < from+rows; i++ {
		text = fmt.Appendf(text, "%d,%d,%s-%x\n", i, i%3, secret, uint32(i)*2654435761)
	}
	return text
}

// secretFolder returns a folder with keys.txt, some inputs, and the empty folders out and tmp.
func secretFolder(t *testing.T, inputs map[string][]byte) string {
	dir := t.TempDir()
	inputs["keys.txt"] = []byte(keysFile)
	for name, content := range inputs {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	check(t, errors.Join(os.Mkdir(filepath.Join(dir, "out"), 0o700), os.Mkdir(filepath.Join(dir, "tmp"), 0o700)))
	return dir
}

// leaks returns the files below a folder whose names or bytes have the secret or a key.
func leaks(t *testing.T, dir string) (paths []string) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if all := path + string(content); strings.Contains(all, secret) || strings.Contains(all, keyDigits) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestNoWrittenFileShowsASecret(t *testing.T) {
	const script = `set -e
		write() { csv2pq --compression none $KEYS "$@"; }
		write a.csv -o out/file.parquet $ENCRYPT --bloom ssn --sort-by ssn
		write mixed.csv -o out/mixed.parquet $ENCRYPT --report out/report.json
		write a.csv -o out/set/ $ENCRYPT --partition-by day $PARTITIONS
		write b.csv -o out/set/ --mode append
		pqtool compact out/set -o out/compacted --compression none $KEYS
		write a.csv -o out/table/ --delta $ENCRYPT --partition-by day $PARTITIONS
		for i in 1 2 3 4 5 6; do write b.csv -o out/table/ --mode append; done
		write a.csv -o out/table/ --mode upsert --key ssn
		write b.csv -o out/table/ --mode overwrite --replace-where "id >= 100 AND ssn > 's3cr3t'"
		pqtool delete out/table --where "ssn = 's3cr3t-0'" --compression none $KEYS
		pqtool optimize out/table --sort-by ssn --compression none $KEYS
		ls out/table/_delta_log/*checkpoint.parquet
		pqtool cat out/table/_delta_log/*checkpoint.parquet --to jsonl -o out/checkpoint.jsonl
		for i in 1 2; do write a.csv b.csv -o out/shards/ --delta $ENCRYPT --shard $i/2 --job-id j --report out/$i.json; done
		pqtool publish out/shards out/1.json out/2.json
		write b.csv -o out/shards/ --mode append
		for rows in set compacted table shards; do pqtool count out/$rows --where "ssn LIKE 's3%'" $KEYS; done`
	for name, env := range map[string][]string{
		"plain":   nil,
		"uniform": {"KEYS=--keys keys.txt", "ENCRYPT=--encrypt k --aad-prefix x", "PARTITIONS=--plain-partitions"},
		"column":  {"KEYS=--keys keys.txt", "ENCRYPT=--encrypt k --encrypt-column ssn=pii --plain-footer --cipher gcm-ctr"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := secretFolder(t, map[string][]byte{
				"a.csv": people(0, 100), "b.csv": people(100, 50),
				"mixed.csv": []byte("ssn\n" + strings.Repeat("12\n", 100) + secret + "\n"),
			})
			cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), env...)
			var messages bytes.Buffer
			cmd.Stderr = &messages
			out, err := cmd.Output()
			if err != nil || !strings.HasSuffix(string(out), "\n150\n150\n149\n200\n") {
				t.Fatalf("%v: %s%s", err, out, &messages)
			}
			found := strings.Join(leaks(t, filepath.Join(dir, "out")), "\n")
			if env != nil && found != "" {
				t.Errorf("the secret is in\n%s", found)
			}
			for _, kind := range []string{"file.parquet", "report.json", "1.json", "checkpoint.jsonl", "_delta_log"} {
				if env == nil && !strings.Contains(found, kind) {
					t.Errorf("without encryption the search misses the secret in %s", kind)
				}
			}
		})
	}
}

// temporaryFiles runs a command, and returns what it wrote to the files that it had open in tmp. They have no names,
// so it finds them among the command's descriptors. The command's output blocks until one has been seen.
func temporaryFiles(t *testing.T, dir, line string) (content []byte) {
	args := strings.Fields(line + " --temp-dir tmp")
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	input, err := os.ReadFile(filepath.Join(dir, "a.csv"))
	check(t, err)
	cmd.Stdin = bytes.NewReader(input)
	var messages bytes.Buffer
	cmd.Stderr = &messages
	output, stdout := io.Pipe()
	cmd.Stdout = stdout
	check(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(cmd.Wait(), stdout.Close()) }()

	files := map[string]*os.File{}
	deadline := time.Now().Add(30 * time.Second)
	for len(files) == 0 && len(ended) == 0 && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
		openTemporaryFiles(cmd.Process.Pid, files)
	}
	for buffer := make([]byte, 64<<10); err == nil; _, err = output.Read(buffer) {
		openTemporaryFiles(cmd.Process.Pid, files)
	}
	if err := <-ended; err != nil || len(files) == 0 {
		t.Fatalf("%s had %d temporary files: %v: %s", line, len(files), err, &messages)
	}
	for _, file := range files {
		written, err := io.ReadAll(file)
		check(t, errors.Join(err, file.Close()))
		content = append(content, written...)
	}
	return content
}

// openTemporaryFiles adds those that a process has open and files lacks. Any may be closed meanwhile.
func openTemporaryFiles(pid int, files map[string]*os.File) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		name, _ := os.Readlink(descriptor)
		if !strings.Contains(name, "/tmp/chevron-") || files[name] != nil {
			continue
		}
		if file, err := os.Open(descriptor); err == nil {
			files[name] = file
		}
	}
}

func TestNoTemporaryFileShowsASecret(t *testing.T) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("it needs /proc, and inputs that are too large for memory")
	}
	rows := people(0, 700_000)
	var archive bytes.Buffer
	compressed, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	members := tar.NewWriter(compressed)
	check(t, members.WriteHeader(&tar.Header{Name: "a.csv", Size: int64(len(rows)), Mode: 0o600}))
	_, err := members.Write(rows)
	check(t, errors.Join(err, members.Close(), compressed.Close()))
	dir := secretFolder(t, map[string][]byte{"a.csv": rows, "a.tar.gz": archive.Bytes()})
	noRanges := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(rows)
	}))
	defer noRanges.Close()
	for name, line := range map[string]string{
		"a download": "csv2pq " + noRanges.URL + "/a.csv -o -",
		"a pipe":     "csv2pq - -o -",
		"an archive": "csv2pq a.tar.gz -o -",
		"a sort":     "csv2pq a.csv -o - --sort-by ssn --memory 16MiB",
	} {
		if !bytes.Contains(temporaryFiles(t, dir, line), []byte(secret)) {
			t.Errorf("without encryption the search misses the secret in the temporary files of %s", name)
		}
		if bytes.Contains(temporaryFiles(t, dir, line+" --keys keys.txt --encrypt k"), []byte(secret)) {
			t.Errorf("the secret is in the temporary files of %s", name)
		}
	}
}
