package ranger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
)

// Validation codes, from Ranger's ValidationErrorCode.
const (
	codePolicyNameTaken = "3006"
	codeRoleNameTaken   = "4005"
)

// Error is an HTTP reply other than success.
type Error struct {
	Status  int
	Message string
	// names are the symbolic entries of the reply's messageList.
	names []string
}

func (e *Error) Error() string {
	text := fmt.Sprintf("Ranger answered %d %s", e.Status, http.StatusText(e.Status))
	if e.Message != "" {
		text += ": " + e.Message
	}
	if holder := resourceHolder.FindStringSubmatch(e.Message); holder != nil {
		return fmt.Sprintf("the policy %q already holds exactly this resource, and Ranger allows only one; "+
			"import it as %q and add these rules to it (%s)", holder[1], holder[2]+"/"+holder[1], text)
	}
	if missingPrincipal.MatchString(e.Message) {
		text += " (wait for Ranger's user sync, or set create_principals in the provider's ranger block)"
	}
	return text
}

var (
	resourceHolder   = regexp.MustCompile(`error code\[3010\].*policy-name=\[(.*)\], service=\[([^\]]*)\]`)
	missingPrincipal = regexp.MustCompile(`(?i)(user|group) (with )?name: .* does not exist`)
)

// Is recognises a missing object only by Ranger's own marker: a bare 404 may come from a wrong URL or a proxy.
func (e *Error) Is(target error) bool {
	switch target {
	case driver.ErrNotFound:
		return slices.Contains(e.names, "DATA_NOT_FOUND")
	case driver.ErrExists:
		return e.hasCode(codePolicyNameTaken) || e.hasCode(codeRoleNameTaken) || slices.Contains(e.names, "ERROR_DUPLICATE_OBJECT")
	}
	return false
}

func (e *Error) hasCode(code string) bool {
	return strings.Contains(e.Message, "error code["+code+"]")
}

func readFailure(response *http.Response, body io.Reader) error {
	var reply struct {
		MsgDesc     string
		MessageList []struct{ Name string }
	}
	failure := &Error{Status: response.StatusCode}
	if json.NewDecoder(body).Decode(&reply) != nil {
		failure.Message = "the reply is not from Ranger's API; check the URL"
		return failure
	}
	failure.Message = strings.TrimSpace(reply.MsgDesc)
	for _, message := range reply.MessageList {
		failure.names = append(failure.names, message.Name)
	}
	return failure
}

// IsRefusal reports whether Ranger turned a request down. A gateway's 5xx says nothing about Ranger behind it.
func IsRefusal(err error) bool {
	failure, answered := errors.AsType[*Error](err)
	return answered && failure.Status < http.StatusInternalServerError
}

// errNotSent marks a failure to connect or to log in, before any of the request had left.
var errNotSent = errors.New("Ranger was not reached")

// refused reports whether a write certainly did not happen.
func refused(err error) bool {
	return errors.Is(err, ErrLogin) || errors.Is(err, errNotSent) || IsRefusal(err)
}
