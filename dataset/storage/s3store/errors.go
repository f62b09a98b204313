package s3store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/remote"
)

var (
	// errConflict is a write that met another request for its key, and has to be made again from its start.
	errConflict = errors.New("conflict")
	// errMisdirected is a refusal that may be due to the region.
	errMisdirected = errors.New("misdirected")
)

// A requestError has a short message in place of the SDK's, and matches a standard error if one fits.
type requestError struct {
	message string
	kind    error
}

func (e requestError) Error() string { return e.message }
func (e requestError) Unwrap() error { return e.kind }

func responseOf(err error) *http.Response {
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failed.Response != nil {
		return failed.Response.Response
	}
	return nil
}

// explain turns an error of the SDK into a short one that shows no secret.
func explain(ctx context.Context, client *s3.Client, err error) error {
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok { // its message may quote the process's output
		return errors.New("the credential_process of the AWS profile gave no credentials")
	}
	if strings.Contains(err.Error(), "get credentials: ") { // the SDK has no type for this
		_, cause, _ := strings.Cut(err.Error(), "get credentials: ")
		return fmt.Errorf("there are no AWS credentials; set AWS_PROFILE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "+
			"or for a public bucket AWS_NO_SIGN_REQUEST=true (%s)", cause)
	}
	e := requestError{message: remote.WithoutURL(err).Error()}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		e.message = strings.TrimSuffix(api.ErrorCode()+": "+withoutSecrets(ctx, client, api.ErrorMessage()), ": ")
		if r := responseOf(err); r != nil && api.ErrorCode() != "NoSuchBucket" {
			e.kind = kindOf(r.StatusCode)
		}
		if api.ErrorCode() == "NoSuchKey" || api.ErrorCode() == "NotFound" {
			e.message = fs.ErrNotExist.Error()
		}
	}
	if exhausted, ok := errors.AsType[*retry.MaxAttemptsError](err); ok {
		e.message += fmt.Sprintf(" (tried %d times)", exhausted.Attempt)
	}
	return e
}

func kindOf(status int) error {
	if mayNameRegion(status) {
		return errMisdirected
	}
	switch status {
	case http.StatusConflict:
		return errConflict
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fs.ErrPermission
	case http.StatusPreconditionFailed:
		return bucket.ErrPrecondition
	case http.StatusRequestedRangeNotSatisfiable:
		return remote.ErrNoRange
	}
	return nil
}

// withoutSecrets removes credentials and signatures from a message, since some servers quote the request.
func withoutSecrets(ctx context.Context, client *s3.Client, message string) string {
	provider := client.Options().Credentials
	if provider == nil {
		return message
	}
	c, _ := provider.Retrieve(ctx) // cached; without any there is nothing to hide
	const shortestSecret = 8       // a shorter one is a word, as in a test set-up
	for _, secret := range []string{c.SessionToken, c.SecretAccessKey, c.AccessKeyID} {
		if len(secret) >= shortestSecret {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	before, _, _ := strings.Cut(message, "Signature=")
	return before
}
