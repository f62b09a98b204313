package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/storagetest"
)

func TestLocalFiles(t *testing.T) { storagetest.Contract(t, storage.OrLocal(nil), t.TempDir()) }

func TestAListingFollowsLinksToFilesOnly(t *testing.T) {
	folder := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(folder, "file"), []byte("abc"), 0o666),
		os.Symlink("file", filepath.Join(folder, "link")), os.Symlink(".", filepath.Join(folder, "loop"))); err != nil {
		t.Skip(err)
	}
	want := map[string]int64{"file": 3, "link": 3, "loop": storage.UnknownSize}
	for info, err := range storage.OrLocal(nil).List(t.Context(), folder, "") {
		if err != nil || info.Folder || info.Size != want[info.Name] {
			t.Errorf("got %+v, %v", info, err)
		}
		delete(want, info.Name)
	}
	if len(want) > 0 {
		t.Errorf("not listed: %v", want)
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ name, joined, folder, base, shown string }{
		{"s3://b/a", "s3://b/a/x/y", "s3://b", "a", "s3://b/a"},
		{"s3://b/a/", "s3://b/a/x/y", "s3://b", "a", "s3://b/a/"},
		{"S3://b", "S3://b/x/y", "S3://b", "", "S3://b"},
		{"s3://key:secret@b/a@b?", "s3://key:secret@b/a@b?/x/y", "s3://b", "a@b?", "s3://b/a@b?"},
		{"https://u:p@h/a?sig=1/2", "https://u:p@h/a/x/y?sig=1/2", "https://h", "a", "https://h/a"},
		{"a/b/", filepath.FromSlash("a/b/x/y"), "a", "b", "a/b/"},
	} {
		folder, base := storage.Split(c.name)
		joined, shown := storage.Join(c.name, "", "x/y"), storage.Redact(c.name)
		if joined != c.joined || folder != c.folder || base != c.base || shown != c.shown {
			t.Errorf("%s: got %q, %q, %q, %q", c.name, joined, folder, base, shown)
		}
	}
	for _, path := range []string{`C://data`, "a/b://c", "s3:/b", "-"} {
		if storage.IsURL(path) {
			t.Errorf("%s was taken for a URL", path)
		}
	}
}

func TestAnUnknownSchemeIsNoPath(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := storage.WriteFile(t.Context(), storage.Schemes{}, "gs://b/a", nil, true); !errors.Is(err,
		errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
