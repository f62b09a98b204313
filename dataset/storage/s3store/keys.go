package s3store

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/remote"
)

// keys implements bucket.Keys. The SDK makes further attempts by itself, so none of its errors is transient.
type keys struct {
	*store
	bucket string
}

// locate takes a name apart.
func (s *store) locate(name string) (k keys, key string) {
	_, rest, _ := strings.Cut(location.Redact(name), "://")
	bucketName, key, _ := strings.Cut(rest, "/")
	return keys{s, bucketName}, key
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (k keys) Get(ctx context.Context, key, byteRange, etag string) (remote.Response, error) {
	out, err := call(ctx, k, (*s3.Client).GetObject, func() *s3.GetObjectInput {
		return &s3.GetObjectInput{Bucket: &k.bucket, Key: &key, Range: &byteRange, IfMatch: unlessEmpty(etag)}
	})
	if err != nil {
		return remote.Response{}, err
	}
	return remote.Response{
		Body: out.Body, ContentRange: aws.ToString(out.ContentRange), Version: aws.ToString(out.ETag),
		Length: *cmp.Or(out.ContentLength, aws.Int64(-1)),
	}, nil
}

func (k keys) Head(ctx context.Context, key string) (bucket.Head, error) {
	input := func() *s3.HeadObjectInput { return &s3.HeadObjectInput{Bucket: &k.bucket, Key: &key} }
	out, err := call(ctx, k, (*s3.Client).HeadObject, input)
	if errors.Is(err, errMisdirected) {
		// The answer to a HEAD has no body that could name the region, so a GET has to learn it.
		if r, err := k.Get(ctx, key, "bytes=0-0", ""); err == nil {
			_ = r.Body.Close() // nothing of it is used
		}
		out, err = call(ctx, k, (*s3.Client).HeadObject, input)
	}
	if err != nil {
		return bucket.Head{}, err
	}
	return bucket.Head{
		Size: aws.ToInt64(out.ContentLength), ModTime: aws.ToTime(out.LastModified), Mark: out.Metadata[tokenKey],
	}, nil
}

func (k keys) Delete(ctx context.Context, key string) error {
	_, err := call(ctx, k, (*s3.Client).DeleteObject, func() *s3.DeleteObjectInput {
		return &s3.DeleteObjectInput{Bucket: &k.bucket, Key: &key}
	})
	return err
}

func (k keys) List(ctx context.Context, query bucket.Query) (bucket.Page, error) {
	input := s3.ListObjectsV2Input{
		Bucket: &k.bucket, Prefix: &query.Prefix, Delimiter: new("/"),
		StartAfter: unlessEmpty(query.From), ContinuationToken: unlessEmpty(query.Token),
		EncodingType: types.EncodingTypeUrl, // XML cannot hold every key
	}
	if query.Limit > 0 {
		input.MaxKeys = new(int32(query.Limit))
	}
	out, err := call(ctx, k, (*s3.Client).ListObjectsV2, func() *s3.ListObjectsV2Input { return new(input) })
	if err != nil {
		return bucket.Page{}, err
	}
	entries, err := entriesOf(out)
	if err != nil {
		return bucket.Page{}, err
	}
	// Sorting repairs a page, but not a listing that had to start at a name: that may have left out any key.
	byName := func(a, b storage.Info) int { return strings.Compare(a.Name, b.Name) }
	if query.From != "" && !slices.IsSortedFunc(entries[:len(out.Contents)], byName) {
		return bucket.Page{}, bucket.ErrOutOfOrder
	}
	if !aws.ToBool(out.IsTruncated) {
		return bucket.Page{Entries: entries}, nil
	}
	next := aws.ToString(out.NextContinuationToken)
	if next == "" {
		return bucket.Page{}, errors.New("the server cut the listing short, and gave no way to go on")
	}
	return bucket.Page{Entries: entries, Next: next}, nil
}

// entriesOf returns a page's files, and then its folders.
func entriesOf(page *s3.ListObjectsV2Output) ([]storage.Info, error) {
	var entries []storage.Info
	for _, file := range page.Contents {
		entries = append(entries, storage.Info{
			Name: aws.ToString(file.Key), Size: aws.ToInt64(file.Size), ModTime: aws.ToTime(file.LastModified),
		})
	}
	for _, folder := range page.CommonPrefixes {
		entries = append(entries, storage.Info{Name: aws.ToString(folder.Prefix), Folder: true})
	}
	if page.EncodingType != types.EncodingTypeUrl {
		return entries, nil
	}
	for i, entry := range entries {
		name, err := url.QueryUnescape(entry.Name)
		if err != nil {
			return nil, err
		}
		entries[i].Name = name
	}
	return entries, nil
}
