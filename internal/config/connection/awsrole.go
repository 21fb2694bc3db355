package connection

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

// AWSRole is an IAM role to assume. The zero value is none.
type AWSRole struct {
	ARN, SessionName, ExternalID string
	// Duration is the length of one session. Zero is the SDK's 15 minutes.
	Duration    time.Duration
	STSEndpoint string
}

var roleARN = regexp.MustCompile(`^arn:aws[a-z-]*:iam::\d{12}:role/\S+$`)

// CheckRoleARN checks the form of a role's ARN.
func CheckRoleARN(text string) error {
	if !roleARN.MatchString(text) {
		return fmt.Errorf("%q is not the ARN of a role, such as arn:aws:iam::123456789012:role/lake", text)
	}
	return nil
}

// CheckRoleDuration checks the length of a session against the limits of STS.
func CheckRoleDuration(text string) error {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 15*time.Minute || duration > 12*time.Hour {
		return fmt.Errorf("%q is not a time from 15m to 12h", text)
	}
	return nil
}

// Check refuses half a role, with which calls would be made under the caller's own name.
func (r AWSRole) Check() error {
	switch {
	case r == AWSRole{}:
		return nil
	case r.ARN == "":
		return errors.New("settings for assuming a role are given, but not the role's ARN")
	}
	return CheckRoleARN(r.ARN)
}
