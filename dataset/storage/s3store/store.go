package s3store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/location"
	"github.com/chevron/chevron/internal/remote"
)

func (o object) isFolder() bool { return o.key == "" || strings.HasSuffix(o.key, "/") }

// prefix is what the keys in the folder start with.
func (o object) prefix() string {
	if o.isFolder() {
		return o.key
	}
	return o.key + "/"
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *store) Open(ctx context.Context, name string, size int64) (storage.File, error) {
	o := s.object(name)
	if o.isFolder() {
		return nil, o.named(fs.ErrNotExist)
	}
	file, err := remote.Open(ctx, o.get, size)
	if err != nil {
		return nil, o.named(err)
	}
	return file, nil
}

func (o object) get(ctx context.Context, byteRange, etag string) (remote.Response, error) {
	out, err := call(ctx, o, (*s3.Client).GetObject, func() *s3.GetObjectInput {
		return &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key, Range: &byteRange, IfMatch: unlessEmpty(etag)}
	})
	if errors.Is(err, errPrecondition) {
		err = storage.ErrChanged
	}
	if err != nil {
		return remote.Response{}, err
	}
	return remote.Response{
		Body: out.Body, ContentRange: aws.ToString(out.ContentRange), Version: aws.ToString(out.ETag),
		Length: *cmp.Or(out.ContentLength, aws.Int64(-1)),
	}, nil
}

func (o object) head(ctx context.Context) (*s3.HeadObjectOutput, error) {
	return call(ctx, o, (*s3.Client).HeadObject, func() *s3.HeadObjectInput {
		return &s3.HeadObjectInput{Bucket: &o.bucket, Key: &o.key}
	})
}

func (s *store) Stat(ctx context.Context, name string) (storage.Info, error) {
	o := s.object(name)
	_, base := location.Split(name)
	var file *storage.Info
	if !o.isFolder() {
		out, err := o.head(ctx)
		if err == nil {
			file = &storage.Info{Name: base, Size: aws.ToInt64(out.ContentLength), ModTime: aws.ToTime(out.LastModified)}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return storage.Info{}, o.named(err)
		}
	}
	if file != nil && file.Size > 0 { // some stores and tools show a folder as an empty object
		return *file, nil
	}
	page, err := call(ctx, o, (*s3.Client).ListObjectsV2, func() *s3.ListObjectsV2Input {
		input := o.listing("", nil)
		input.MaxKeys = aws.Int32(1)
		return input
	})
	switch {
	case err == nil && (len(page.Contents)+len(page.CommonPrefixes) > 0 || o.key == ""):
		return storage.Info{Name: base, Folder: true}, nil
	case file != nil && (err == nil || errors.Is(err, fs.ErrPermission)):
		return *file, nil
	}
	return storage.Info{}, o.named(cmp.Or(err, fs.ErrNotExist))
}

func (o object) listing(after string, token *string) *s3.ListObjectsV2Input {
	input := &s3.ListObjectsV2Input{
		Bucket: &o.bucket, Prefix: new(o.prefix()), Delimiter: new("/"), ContinuationToken: token,
		EncodingType: types.EncodingTypeUrl, // XML cannot hold every key
	}
	if after != "" {
		input.StartAfter = new(o.prefix() + after)
	}
	return input
}

func (s *store) List(ctx context.Context, folder, after string) iter.Seq2[storage.Info, error] {
	o := s.object(folder)
	return func(yield func(storage.Info, error) bool) {
		for token := (*string)(nil); ; {
			page, err := call(ctx, o, (*s3.Client).ListObjectsV2, func() *s3.ListObjectsV2Input {
				return o.listing(after, token)
			})
			var entries []storage.Info
			if err == nil {
				entries, err = o.entriesOf(page, after)
			}
			more := err == nil && aws.ToBool(page.IsTruncated)
			if more && (page.NextContinuationToken == nil || *page.NextContinuationToken == aws.ToString(token)) {
				err = errors.New("the server cut the listing short, and gave no way to go on")
			}
			if err != nil {
				yield(storage.Info{}, o.named(err))
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if token = page.NextContinuationToken; !more {
				return
			}
		}
	}
}

// entriesOf merges a page's files and folders.
func (o object) entriesOf(page *s3.ListObjectsV2Output, after string) ([]storage.Info, error) {
	var all, entries []storage.Info
	for _, file := range page.Contents {
		all = append(all, storage.Info{
			Name: aws.ToString(file.Key), Size: aws.ToInt64(file.Size), ModTime: aws.ToTime(file.LastModified),
		})
	}
	for _, folder := range page.CommonPrefixes {
		all = append(all, storage.Info{Name: aws.ToString(folder.Prefix), Folder: true})
	}
	for _, entry := range all {
		if page.EncodingType == types.EncodingTypeUrl {
			var err error
			if entry.Name, err = url.QueryUnescape(entry.Name); err != nil {
				return nil, err
			}
		}
		// A folder's own marker has no name, Hadoop's is named for it, and a doubled slash makes a folder without one.
		entry.Name = strings.TrimPrefix(entry.Name, o.prefix())
		if entry.Name > after && entry.Name != "/" && !strings.HasSuffix(entry.Name, "_$folder$") {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b storage.Info) int { return strings.Compare(a.Name, b.Name) })
	for i := range entries {
		entries[i].Name = strings.TrimSuffix(entries[i].Name, "/")
	}
	return entries, nil
}

func (s *store) Delete(ctx context.Context, name string) error {
	o := s.object(name)
	if o.isFolder() {
		return nil
	}
	_, err := call(ctx, o, (*s3.Client).DeleteObject, func() *s3.DeleteObjectInput {
		return &s3.DeleteObjectInput{Bucket: &o.bucket, Key: &o.key}
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return o.named(err)
}
