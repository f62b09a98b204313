package s3store

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/remote"
	"github.com/chevron/chevron/internal/setting"
)

const (
	partSize = 8 << 20
	maxParts = 10_000
	// tokenKey is the metadata by which a writer knows its own object.
	tokenKey = "chevron-write"
	// graceTime is for the requests that keep a cancelled upload from being left behind.
	graceTime = 15 * time.Second
)

// A growth is how parts get larger, so that the 10,000 of an upload of unknown size hold at least 3.9 TiB.
type growth struct {
	equal       int // parts that have partSize
	perDoubling int // parts between doublings after that
}

var (
	// Amazon takes parts of any size, so they grow early and slowly, which needs the least memory.
	gradual = growth{equal: 2000, perDoubling: 1000}
	// Some other stores, such as R2, refuse parts of different sizes, so there they grow as late as they can.
	late = growth{equal: 8000, perDoubling: 125}
)

func (g growth) sizeOfPart(index int) int {
	const mostDoublings = 9 // S3 allows a part 5 GiB
	if index < g.equal {
		return partSize
	}
	return partSize << min(1+(index-g.equal)/g.perDoubling, mostDoublings)
}

// An upload is one request if it is smaller than a part, and otherwise a multipart upload.
//
// Its fields belong to the goroutine that writes. Each part is sent by a goroutine of its own, which owns that part's
// bytes and its CompletedPart until sending has been waited for, and reports a failure by ending ctx.
type upload struct {
	keys
	name, key   string
	ctx         context.Context
	fail        context.CancelCauseFunc
	token       string  // random, and stored under tokenKey
	ifNoneMatch *string // the header; nil if the upload may replace an object
	buffer      []byte  // the part that is being filled
	growth      growth
	encryption  encryption
	backup      *backup // nil unless the upload can be made again

	id      *string // of the multipart upload; nil until there is a part
	parts   []*types.CompletedPart
	sending sync.WaitGroup
}

func (s *store) Create(ctx context.Context, name string, replace bool) (storage.Writer, error) {
	k, key := s.locate(name)
	u := &upload{keys: k, name: location.Redact(name), key: key, token: rand.Text(), growth: gradual}
	if key == "" || strings.HasSuffix(key, "/") {
		return nil, fmt.Errorf("%s is a folder; name a file", u.name)
	}
	var err error
	if u.encryption, err = chooseEncryption(s.kmsKeyID); err != nil {
		return nil, u.explain(err)
	}
	if !replace {
		u.ifNoneMatch = new("*")
		u.backup = &backup{store: s}
	}
	u.ctx, u.fail = context.WithCancelCause(ctx)
	return u, nil
}

func (u *upload) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing %s: %w", u.name, err)
}

func (u *upload) Write(p []byte) (n int, err error) {
	for n < len(p) && u.ctx.Err() == nil {
		size := u.growth.sizeOfPart(len(u.parts))
		if len(u.buffer) == size {
			u.send()
			continue
		}
		taken := p[n:min(len(p), n+size-len(u.buffer))]
		if len(u.buffer)+len(taken) > size/2 { // gradual growth would pass the size of a part
			u.buffer = u.buffers.Grow(u.buffer, size-len(u.buffer))
		}
		u.buffer = append(u.buffers.Grow(u.buffer, len(taken)), taken...)
		n += len(taken)
	}
	return n, u.explain(context.Cause(u.ctx))
}

func checksum(data []byte) *string {
	sum := md5.Sum(data)
	return new(base64.StdEncoding.EncodeToString(sum[:]))
}

// withGrace returns the context of a request that must be made even after the upload is cancelled.
func (u *upload) withGrace() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(u.ctx), graceTime)
}

// begin starts the multipart upload.
func (u *upload) begin() error {
	ctx, cancel := u.withGrace() // an upload whose id never arrived could not be aborted
	defer cancel()
	client, err := u.connect(ctx)
	if err != nil {
		return err
	}
	if isAmazon := client.Options().BaseEndpoint == nil; !isAmazon {
		u.growth = late
	}
	out, err := call(ctx, u.keys, (*s3.Client).CreateMultipartUpload, func() *s3.CreateMultipartUploadInput {
		return &s3.CreateMultipartUploadInput{
			Bucket: &u.bucket, Key: &u.key, Metadata: map[string]string{tokenKey: u.token},
			ServerSideEncryption: u.encryption.kind, SSEKMSKeyId: u.encryption.keyID, BucketKeyEnabled: u.encryption.bucketKey,
		}
	})
	if err != nil {
		return err
	}
	u.id = out.UploadId
	return nil
}

// send starts to upload the part that is filled, once the store has a slot for it. A failure ends u.ctx.
func (u *upload) send() {
	if u.id == nil {
		if err := u.begin(); err != nil {
			u.fail(err)
		}
	} else if len(u.parts) == maxParts {
		u.fail(fault.Limit("an object cannot be larger; %w writes several", setting.FileSize))
	}
	select {
	case u.uploads <- struct{}{}:
	case <-u.ctx.Done():
		return
	}
	data := u.buffer
	part := &types.CompletedPart{PartNumber: new(int32(len(u.parts) + 1))}
	u.buffer = nil
	u.parts = append(u.parts, part)
	if u.backup != nil && !u.backup.add(data) {
		u.dropBackup()
	}
	u.sending.Go(func() {
		if err := u.sendPart(part, data); err != nil {
			u.fail(err)
		} else {
			u.buffers.Put(data) // after a failure the transport may still be reading it
		}
		<-u.uploads
	})
}

func (u *upload) sendPart(part *types.CompletedPart, data []byte) (err error) {
	defer fault.Recover(&err)
	out, err := call(u.ctx, u.keys, (*s3.Client).UploadPart, func() *s3.UploadPartInput {
		return &s3.UploadPartInput{
			Bucket: &u.bucket, Key: &u.key, UploadId: u.id, PartNumber: part.PartNumber,
			Body: bytes.NewReader(data), ContentMD5: checksum(data),
		}
	})
	if err != nil {
		return err
	}
	part.ETag = out.ETag
	return nil
}

func (u *upload) Commit() error {
	defer u.Abort()
	err := u.finish()
	for attempt := 1; errors.Is(err, errConflict) && attempt < remote.Attempts; attempt++ {
		if u.id != nil && u.backup == nil {
			return u.explain(fmt.Errorf("%w; the upload would have to start over, so run the job again", err))
		}
		select {
		case <-time.After(remote.Backoff(attempt)):
		case <-u.ctx.Done():
		}
		err = u.restart()
	}
	return u.explain(err)
}

// finish sends what is left, and makes the object visible.
func (u *upload) finish() error {
	if u.id != nil && u.ctx.Err() == nil {
		u.send()
		u.sending.Wait()
	}
	if err := context.Cause(u.ctx); err != nil {
		return err
	}
	failure := u.publish()
	if failure == nil {
		u.buffers.Put(u.buffer) // or it would be kept alive by the free ones that share its slab
	} else if err := u.reconsider(failure); err != nil {
		return err
	}
	u.id = nil // the object is there, and Abort has nothing to give up
	return nil
}

// restart makes the upload again after a conflict. A multipart upload is void by then, and its parts with it.
func (u *upload) restart() error {
	if u.id == nil {
		return u.finish()
	}
	u.abortParts()
	saved := u.backup
	u.backup = nil // it is whole, and must not be added to
	defer func() { u.backup = saved }()
	if _, err := io.Copy(u, saved.reader()); err != nil {
		if cause := context.Cause(u.ctx); cause != nil {
			return cause
		}
		return err
	}
	return u.finish()
}

func (u *upload) dropBackup() {
	if u.backup != nil {
		u.backup.close()
		u.backup = nil
	}
}

// publish makes the request that creates the object.
func (u *upload) publish() error {
	if u.id == nil {
		_, err := call(u.ctx, u.keys, (*s3.Client).PutObject, func() *s3.PutObjectInput {
			return &s3.PutObjectInput{
				Bucket: &u.bucket, Key: &u.key, IfNoneMatch: u.ifNoneMatch, Metadata: map[string]string{tokenKey: u.token},
				Body: bytes.NewReader(u.buffer), ContentMD5: checksum(u.buffer),
				ServerSideEncryption: u.encryption.kind, SSEKMSKeyId: u.encryption.keyID, BucketKeyEnabled: u.encryption.bucketKey,
			}
		})
		return err
	}
	var whole types.CompletedMultipartUpload
	for _, part := range u.parts {
		whole.Parts = append(whole.Parts, *part)
	}
	_, err := call(u.ctx, u.keys, (*s3.Client).CompleteMultipartUpload, func() *s3.CompleteMultipartUploadInput {
		return &s3.CompleteMultipartUploadInput{
			Bucket: &u.bucket, Key: &u.key, UploadId: u.id, IfNoneMatch: u.ifNoneMatch, MultipartUpload: &whole,
		}
	})
	return err
}

// reconsider looks at whose object is there. If the answer to a first attempt was lost, the second is refused because
// the first took effect. Reported as a lost race, that would make a Delta writer commit its rows again.
func (u *upload) reconsider(failure error) error {
	ctx, cancel := u.withGrace()
	defer cancel()
	found, err := u.Head(ctx, u.key)
	switch {
	case err == nil && found.Mark == u.token:
		return nil
	case err == nil && u.ifNoneMatch != nil && errors.Is(failure, errConflict): // the other request has won
		return fs.ErrExist
	case !errors.Is(failure, bucket.ErrPrecondition):
		return failure
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return fs.ErrExist
	}
	return fmt.Errorf("the name is taken, perhaps by an earlier attempt of this write: %w", err)
}

func (u *upload) Abort() {
	u.fail(fs.ErrClosed)
	u.sending.Wait()
	u.buffer = nil
	u.dropBackup()
	u.abortParts()
}

// abortParts gives up the multipart upload, if there is one. No part may be under way.
func (u *upload) abortParts() {
	id := u.id
	if id == nil {
		return
	}
	u.id = nil
	u.parts = nil
	ctx, cancel := u.withGrace()
	defer cancel()
	// If this fails too, only a lifecycle rule can remove the parts. No reader sees them.
	_, _ = call(ctx, u.keys, (*s3.Client).AbortMultipartUpload, func() *s3.AbortMultipartUploadInput {
		return &s3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: id}
	})
}
