package filestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/awslogin"
	"terraform-provider-metastore/internal/config/storageconfig"
	"terraform-provider-metastore/internal/transport/httpclient"
)

type s3Store struct {
	client *s3.Client
	// regions has the region of each bucket that turned out to be in another than the client's.
	regions sync.Map
}

func connectS3(s storageconfig.S3) (store, error) {
	// Only this kind of client can take the certificates of AWS_CA_BUNDLE. It makes the calls that log in.
	forLogins := awshttp.NewBuildableClient().WithTimeout(requestTimeout).WithDialerOptions(func(d *net.Dialer) { d.Timeout = probeLimit })
	options := []func(*config.LoadOptions) error{config.WithHTTPClient(forLogins)}
	if (s.AccessKey == "") != (s.SecretKey == "") {
		return nil, errors.New("access_key and secret_key must be set together")
	} else if s.AccessKey != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(s.AccessKey, s.SecretKey, s.SessionToken)))
	}
	loaded, err := awslogin.Load(s.Region, s.Profile, s.Role, options...)
	if err != nil {
		return nil, err
	}
	trust := loaded.HTTPClient.(*awshttp.BuildableClient).GetTransport().TLSClientConfig
	client := s3.NewFromConfig(loaded, func(o *s3.Options) {
		o.HTTPClient = httpclient.New(httpclient.Options{TLS: trust, Timeout: requestTimeout})
		o.Retryer = retry.NewStandard(s3Retries)
		if s.Endpoint != "" {
			o.BaseEndpoint = &s.Endpoint
		}
		o.UsePathStyle, o.DisableLogOutputChecksumValidationSkipped = *cmp.Or(s.PathStyle, new(o.BaseEndpoint != nil)), true
		o.Region = cmp.Or(o.Region, "us-east-1")
		if o.BaseEndpoint != nil {
			// Many other servers refuse the checksums that the SDK adds unasked, or send that of the whole object with a range.
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
	})
	return &s3Store{client: client}, nil
}

func s3Retries(o *retry.StandardOptions) {
	o.MaxAttempts, o.MaxBackoff = requestTries, longestPause
	o.Retryables = slices.Insert(o.Retryables, 0, retry.IsErrorRetryable(retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
		switch {
		case failedProbe(err):
			return aws.FalseTernary
		// Two conditional writes met, and it is still open which of them wins.
		case s3Code(err) == "ConditionalRequestConflict":
			return aws.TrueTernary
		}
		return aws.UnknownTernary
	})))
}

func s3Code(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return ""
}

// s3Answer is zero for an error that is not a server's answer.
func s3Answer(err error) (reply http.Response) {
	if answer, ok := errors.AsType[*awshttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		reply = *answer.Response.Response
	}
	return reply
}

var s3Marks = map[string]error{
	"NoSuchKey": errMissing, "InvalidAccessKeyId": errNoLogin, "InvalidToken": errDenied, "ExpiredToken": errDenied,
}

// call logs in, makes a request in the bucket's region, and marks its error.
func (s *s3Store) call(ctx context.Context, bucket string, request func(inRegion func(*s3.Options)) error) error {
	if _, err := s.client.Options().Credentials.Retrieve(ctx); err != nil {
		return marked{errNoLogin, err}
	}
	region := s.client.Options().Region
	if found, ok := s.regions.Load(bucket); ok {
		region = found.(string)
	}
	inRegion := func(o *s3.Options) { o.Region = region }
	err := request(inRegion)
	if actual := s.redirectedRegion(ctx, bucket, err); actual != "" && actual != region {
		region = actual
		s.regions.Store(bucket, region)
		err = request(inRegion)
	}
	if err != nil {
		return marked{cmp.Or(s3Marks[s3Code(err)], statusMarks[s3Answer(err).StatusCode]), err}
	}
	return nil
}

// redirectedRegion returns the bucket's region if err says that a request went to another.
func (s *s3Store) redirectedRegion(ctx context.Context, bucket string, err error) string {
	const header = "X-Amz-Bucket-Region"
	if !slices.Contains([]string{
		"PermanentRedirect", "TemporaryRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException",
	}, s3Code(err)) {
		return ""
	}
	if region := s3Answer(err).Header.Get(header); region != "" {
		return region
	}
	// Only the answer to this request always has the header, even if it is a refusal.
	head, err := s.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket})
	if err != nil {
		return s3Answer(err).Header.Get(header)
	}
	return aws.ToString(head.BucketRegion)
}

func (s *s3Store) list(ctx context.Context, folder, after string, yield func(driver.File) bool) error {
	bucket, prefix := bucketAndPrefix(folder)
	return eachPage(yield, func(token string) (page []driver.File, next string, err error) {
		input := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix, Delimiter: new("/"), MaxKeys: aws.Int32(pageSize)}
		if token != "" {
			input.ContinuationToken = &token
		} else if after != "" {
			input.StartAfter = new(prefix + after)
		}
		var reply *s3.ListObjectsV2Output
		if err := s.call(ctx, bucket, func(inRegion func(*s3.Options)) (err error) {
			reply, err = s.client.ListObjectsV2(ctx, input, inRegion)
			return err
		}); err != nil {
			return nil, "", err
		}
		if reply.IsTruncated == nil {
			return nil, "", errNotAListing
		}
		if *reply.IsTruncated {
			if next = aws.ToString(reply.NextContinuationToken); next == "" {
				return nil, "", errors.New("the server cut the listing short, and names no next page")
			}
		}
		for _, object := range reply.Contents {
			file := listed(prefix, aws.ToString(object.Key), aws.ToInt64(object.Size), aws.ToTime(object.LastModified))
			file.Revision = aws.ToString(object.ETag)
			page = append(page, file)
		}
		for _, inner := range reply.CommonPrefixes {
			page = append(page, listed(prefix, aws.ToString(inner.Prefix), 0, time.Time{}))
		}
		return page, next, nil
	})
}

func (s *s3Store) open(ctx context.Context, path string, offset, length int64) (io.ReadCloser, error) {
	bucket, key, _ := strings.Cut(path, "/")
	var object *s3.GetObjectOutput
	if err := s.call(ctx, bucket, func(inRegion func(*s3.Options)) (err error) {
		object, err = s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key, Range: new(byteRange(offset, length))}, inRegion)
		return err
	}); err != nil {
		return nil, err
	}
	return fromOffset(object.Body, object.ContentRange != nil, offset)
}

// create sends a condition, which some servers other than Amazon's ignore, and some refuse. So there it first looks for the
// object, which guards against all but a write at the same moment.
func (s *s3Store) create(ctx context.Context, path string, content []byte) error {
	bucket, key, _ := strings.Cut(path, "/")
	put := func(condition *string) error {
		return s.call(ctx, bucket, func(inRegion func(*s3.Options)) error {
			input := &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(content), IfNoneMatch: condition}
			_, err := s.client.PutObject(ctx, input, inRegion)
			return err
		})
	}
	if s.client.Options().BaseEndpoint == nil {
		return put(new("*"))
	}
	switch object, err := s.open(ctx, path, 0, 1); {
	case err == nil:
		_ = object.Close()
		return errTaken
	case errors.Is(err, errPastEnd):
		return errTaken
	// A login that may not list the bucket is denied a missing object.
	case !errors.Is(err, errMissing) && !errors.Is(err, errDenied):
		return err
	}
	err := put(new("*"))
	if status := s3Answer(err).StatusCode; status == http.StatusNotImplemented || status == http.StatusBadRequest {
		return put(nil)
	}
	return err
}

func (s *s3Store) remove(ctx context.Context, path string) error {
	bucket, key, _ := strings.Cut(path, "/")
	return s.call(ctx, bucket, func(inRegion func(*s3.Options)) error {
		_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: &key}, inRegion)
		return err
	})
}
