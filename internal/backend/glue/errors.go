package glue

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
)

const (
	accessDenied           = "AccessDeniedException"
	entityNotFound         = "EntityNotFoundException"
	alreadyExists          = "AlreadyExistsException"
	concurrentModification = "ConcurrentModificationException"
)

// serviceFaults say that Glue failed, and not whether it acted first.
var serviceFaults = []string{"InternalServiceException", "InternalFailure", "OperationTimeoutException", "FederationSourceRetryableException"}

// badLogin concerns every call, so it must not pass for a refusal of one object.
var badLogin = []string{"UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException", "ExpiredToken", "InvalidClientTokenId"}

var hints = map[string]string{
	accessDenied: "IAM must allow the action on the catalog, the database and the object. " +
		"Lake Formation, where it is on, must allow it too, and gives this answer also for an object that does not exist",
	"ResourceNumberLimitExceededException": "An account quota is used up. For an update it is usually that of table versions: delete old ones, or have it raised",
}

// errEmptyReply keeps a reply without its object from reading as "deleted".
var errEmptyReply = errors.New("the reply holds no result. Check that the endpoint is Glue's")

// callError is the failure of a request, or of one item in a batch.
type callError struct {
	operation string
	// code is empty if Glue gave no answer.
	code, message string
	status        int
	sent          bool
}

func newCallError(err error, sent bool) *callError {
	e := &callError{message: err.Error(), sent: sent}
	if failed, ok := errors.AsType[*smithy.OperationError](err); ok {
		e.operation, e.message = failed.OperationName, failed.Err.Error()
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		e.status = response.HTTPStatusCode()
	}
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		e.code, e.message = answer.ErrorCode(), answer.ErrorMessage()
	}
	return e
}

func (e *callError) Error() string {
	text := fmt.Sprintf("Glue answered %s with %s: %.1500s", e.operation, e.code, e.message)
	switch {
	case !e.sent:
		return fmt.Sprintf("%s was not sent to Glue: %s. Check the region, the endpoint and the network", e.operation, e.message)
	case e.throttled():
		return text + "\n\nGlue kept throttling for the whole timeout, which can be raised"
	case e.code == "":
		return fmt.Sprintf("%s got no usable reply from Glue: %s", e.operation, e.message)
	case slices.Contains(badLogin, e.code):
		return text + "\n\nRenew or correct the AWS credentials, and check this machine's clock"
	case hints[e.code] != "":
		return text + "\n\n" + hints[e.code]
	}
	return text
}

// Unwrap gives the remedy, if there is one.
func (e *callError) Unwrap() error {
	switch {
	case e.throttled():
		return finding.Finding{Remedy: finding.SlowDown.Remedy()}
	case e.code == accessDenied:
		return finding.Finding{Remedy: finding.AllowInIAM.Remedy()}
	}
	return nil
}

// throttled reports a request that was turned away unread.
func (e *callError) throttled() bool {
	_, listed := retry.DefaultThrottleErrorCodes[e.code]
	return listed || e.status == http.StatusTooManyRequests
}

// undecided reports a request that Glue may have acted on.
func (e *callError) undecided() bool {
	return e.sent && !e.throttled() && (e.code == "" || e.status >= http.StatusInternalServerError || slices.Contains(serviceFaults, e.code))
}

func (e *callError) Is(target error) bool {
	switch target {
	case driver.ErrRefused:
		return e.sent && !e.undecided() && !e.throttled() && !slices.Contains(badLogin, e.code)
	case driver.ErrReplyLost:
		return e.undecided()
	case driver.ErrNotFound:
		return e.code == entityNotFound
	case driver.ErrExists:
		return e.code == alreadyExists
	case driver.ErrModified:
		return e.code == concurrentModification
	}
	return false
}

// noneIfMissing makes the list of a missing database's objects empty.
func noneIfMissing(names []string, err error) ([]string, error) {
	if errors.Is(err, driver.ErrNotFound) {
		return nil, nil
	}
	return names, err
}
