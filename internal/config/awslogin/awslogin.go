// Package awslogin finds AWS credentials, for Glue and S3 alike.
package awslogin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"terraform-provider-metastore/internal/config/connection"
)

// Load reads the AWS configuration from where the SDK always looks. If a role is named, the credentials found there
// assume it on first use, and again shortly before each session ends.
func Load(region, profile string, role connection.AWSRole, options ...func(*config.LoadOptions) error) (aws.Config, error) {
	if err := role.Check(); err != nil {
		return aws.Config{}, err
	}
	options = append(options, config.WithRegion(region), config.WithSharedConfigProfile(profile), config.WithLogger(logging.Nop{}))
	loaded, err := config.LoadDefaultConfig(context.Background(), options...)
	if err != nil {
		return loaded, fmt.Errorf("cannot load the AWS configuration: %w", err)
	}
	if role.ARN == "" {
		return loaded, nil
	}
	client := sts.NewFromConfig(loaded, func(o *sts.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		if role.STSEndpoint != "" {
			o.BaseEndpoint = &role.STSEndpoint
		}
	})
	session := stscreds.NewAssumeRoleProvider(client, role.ARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = cmp.Or(role.SessionName, "terraform-provider-metastore"), role.Duration
		if role.ExternalID != "" {
			o.ExternalID = &role.ExternalID
		}
	})
	assume := aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		credentials, err := session.Retrieve(ctx)
		if err != nil {
			return credentials, fmt.Errorf("%w %s. Its trust policy must allow the caller, with the same external id: %w", ErrRole, role.ARN, err)
		}
		credentials.Source = "the role " + role.ARN
		return credentials, nil
	})
	loaded.Credentials = aws.NewCredentialsCache(assume, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute })
	return loaded, nil
}

// ErrRole matches the failure to assume a role.
var ErrRole = errors.New("cannot assume the role")
