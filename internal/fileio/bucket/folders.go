package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/remote"
)

// Keys are the objects of one bucket. A method returns a remote.TransientError if another attempt may fare better. Its
// errors do not name the object. That of a missing object matches fs.ErrNotExist, and that of a missing bucket does
// not.
type Keys interface {
	// Get is a remote.Get of one key.
	Get(ctx context.Context, key, byteRange, version string) (remote.Response, error)
	Head(ctx context.Context, key string) (Head, error)
	List(ctx context.Context, query Query) (Page, error)
	Delete(ctx context.Context, key string) error
}

// A Head describes an object.
type Head struct {
	Size    int64
	ModTime time.Time
	Folder  bool   // the object says that it stands for a folder
	Mark    string // by which a writer knows its own object
}

// Folders shows flat keys as files in folders. It has every method of a storage.Store but Create.
type Folders struct {
	// Find takes a name apart. It makes no request.
	Find func(name string) (keys Keys, key string, err error)
}

// An object is a name that has been taken apart.
type object struct {
	bucket    Keys
	name, key string
}

func (f Folders) object(name string) (object, error) {
	keys, key, err := f.Find(name)
	o := object{bucket: keys, name: location.Redact(name), key: key}
	return o, o.named(err)
}

func (o object) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", o.name, err)
}

func (o object) isFolder() bool { return o.key == "" || strings.HasSuffix(o.key, "/") }

func (o object) head(ctx context.Context) (head Head, err error) {
	err = remote.Retry(ctx, func() error {
		head, err = o.bucket.Head(ctx, o.key)
		return err
	})
	return head, err
}

// Open implements storage.Store.
func (f Folders) Open(ctx context.Context, name string, size int64) (storage.File, error) {
	o, err := f.object(name)
	if err != nil {
		return nil, err
	}
	if o.isFolder() {
		return nil, o.named(fs.ErrNotExist)
	}
	file, err := remote.Open(ctx, o.get, size)
	if err != nil {
		return nil, o.named(err)
	}
	return file, nil
}

func (o object) get(ctx context.Context, byteRange, version string) (remote.Response, error) {
	r, err := o.bucket.Get(ctx, o.key, byteRange, version)
	if errors.Is(err, ErrPrecondition) {
		return r, storage.ErrChanged
	}
	return r, err
}

// Stat implements storage.Store.
func (f Folders) Stat(ctx context.Context, name string) (storage.Info, error) {
	o, err := f.object(name)
	if err != nil {
		return storage.Info{}, err
	}
	_, base := location.Split(name)
	var found *storage.Info
	if !o.isFolder() {
		head, err := o.head(ctx)
		if err == nil {
			found = &storage.Info{Name: base, Folder: head.Folder, Size: head.Size, ModTime: head.ModTime}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return storage.Info{}, o.named(err)
		}
	}
	if found != nil && (found.Folder || found.Size > 0) { // some tools show a folder as a plain empty object
		return *found, nil
	}
	hasKeys, err := o.hasKeys(ctx)
	switch {
	case err == nil && (hasKeys || o.key == ""):
		return storage.Info{Name: base, Folder: true}, nil
	case found != nil && (err == nil || errors.Is(err, fs.ErrPermission)):
		return *found, nil
	}
	return storage.Info{}, o.named(cmp.Or(err, fs.ErrNotExist))
}

// Delete implements storage.Store.
func (f Folders) Delete(ctx context.Context, name string) error {
	o, err := f.object(name)
	if err != nil || o.isFolder() {
		return err
	}
	err = remote.Retry(ctx, func() error { return o.bucket.Delete(ctx, o.key) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return o.named(err)
}
