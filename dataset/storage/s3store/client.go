// Package s3store serves s3://bucket/key names from Amazon S3, or from a store that is compatible with it.
package s3store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/remote"
	"github.com/chevron/chevron/internal/pool"
)

// Options configure a store. The zero value is the default.
type Options struct {
	// Client makes the requests. By default one is set up at the first use, from the AWS environment variables and
	// configuration files.
	Client *s3.Client
	// Memory bounds the parts that are being uploaded, 64 MiB by default. Each open file also holds the part that it
	// is filling.
	Memory int64
	// TempDir holds up to 256 MiB of copies of uploads that must not replace an object, because S3 can ask for such an
	// upload again. It is the system's folder by default.
	TempDir string
	// RequesterPays agrees to pay for requests to a bucket that asks for that. So does AWS_REQUEST_PAYER=requester.
	RequesterPays bool
	// KMSKeyID is the ID, alias or ARN of the key that encrypts new objects (SSE-KMS). It is AWS_SSE_KMS_KEY_ID by
	// default. Without either, AWS_SERVER_SIDE_ENCRYPTION or else the bucket decides.
	KMSKeyID string
}

type store struct {
	bucket.Folders

	mu      sync.Mutex // guards client
	client  *s3.Client // nil until the first request, unless the options give one
	regions sync.Map   // from bucket to region, for the buckets outside the client's own region

	requesterPays bool
	kmsKeyID      string

	uploads chan struct{} // a slot for each part under way
	buffers pool.Pool
	tempDir string
	copied  atomic.Int64 // bytes in the uploads' backups
}

// New returns a store. Keys are taken as they are, with no percent-decoding.
func New(opts Options) storage.Store {
	const mostParts = 8
	slots := min(max(cmp.Or(opts.Memory, mostParts*partSize)/partSize, 1), mostParts)
	s := &store{
		client: opts.Client, tempDir: opts.TempDir, uploads: make(chan struct{}, slots),
		requesterPays: opts.RequesterPays || agreesToPay(), kmsKeyID: opts.KMSKeyID,
	}
	s.Find = func(name string) (bucket.Keys, string, error) {
		k, key := s.locate(name)
		return k, key, nil
	}
	return s
}

// connect returns the client, which it sets up at the first call.
func (s *store) connect(ctx context.Context) (*s3.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithDefaultRegion("us-east-1"), // a bucket elsewhere says where it is
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(remote.Tune)),
		config.WithLogger(logging.Nop{}),
		// Many compatible stores refuse the newer checksums. Uploads carry Content-MD5, which all know.
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
		config.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired))
	if err != nil {
		return nil, fmt.Errorf("reading the AWS configuration: %w", err)
	}
	if unsigned, _ := strconv.ParseBool(os.Getenv("AWS_NO_SIGN_REQUEST")); unsigned {
		cfg.Credentials = aws.AnonymousCredentials{}
	}
	cfg.Retryer = func() aws.Retryer { return newRetryer(cmp.Or(cfg.RetryMaxAttempts, remote.Attempts)) }
	s.client = s3.NewFromConfig(cfg, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	return s.client, nil
}

func newRetryer(attempts int) aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = attempts
		o.RateLimiter = ratelimit.None // a job has nothing better to do than wait
		o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(isTransient))
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, err error) (time.Duration, error) {
			var header http.Header
			if r := responseOf(err); r != nil {
				header = r.Header
			}
			return remote.Pause(attempt, header)
		})
	})
}

// isTransient finds what the SDK does not retry by itself: the rarer statuses, and a connection that ends inside a
// listing or a refusal.
func isTransient(err error) aws.Ternary {
	if r := responseOf(err); r != nil && remote.IsTransient(r.StatusCode) {
		return aws.TrueTernary
	}
	if _, ok := errors.AsType[*smithy.DeserializationError](err); ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return aws.TrueTernary
	}
	return aws.UnknownTernary
}

// call makes a request in the bucket's region. Its errors are fit to show, and do not name the object. input is
// called for each attempt, because a request uses up its body.
func call[In, Out any](
	ctx context.Context, k keys,
	operation func(*s3.Client, context.Context, *In, ...func(*s3.Options)) (*Out, error), input func() *In,
) (*Out, error) {
	if k.bucket == "" {
		return nil, errors.New("the name has no bucket")
	}
	client, err := k.connect(ctx)
	if err != nil {
		return nil, err
	}
	adjust := func(options *s3.Options) {
		options.HTTPClient = regionFinder{options.HTTPClient}
		if k.requesterPays {
			options.APIOptions = append(options.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
		}
		if region, ok := k.regions.Load(k.bucket); ok {
			options.Region = region.(string)
		}
	}
	out, err := operation(client, ctx, input(), adjust)
	if region := regionInstead(err); region != "" {
		k.regions.Store(k.bucket, region)
		out, err = operation(client, ctx, input(), adjust)
	}
	if err == nil {
		return out, nil
	}
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	return nil, explain(ctx, client, err)
}
