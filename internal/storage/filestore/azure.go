package filestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/storageconfig"
	"terraform-provider-metastore/internal/transport/httpclient"
)

// azureStore speaks the Blob API, which serves accounts with a hierarchical namespace too.
type azureStore struct {
	settings storageconfig.Azure
	http     httpclient.Client
	identity func() (*azidentity.DefaultAzureCredential, error)
	// containers has a function that returns the client, for each authority of a location.
	containers sync.Map
}

var azureMarks = map[string]error{
	"BlobNotFound": errMissing, "BlobAlreadyExists": errTaken,
	// A signature that allows creating and not writing gets this for a blob that exists.
	"UnauthorizedBlobOverwrite": errTaken,
}

// call makes a request for a path of the form container@account.dfs.core.windows.net/name, and marks its error.
func (s *azureStore) call(path string, request func(c *container.Client, name string) error) error {
	authority, name, _ := strings.Cut(path, "/")
	logIn, _ := s.containers.LoadOrStore(authority, sync.OnceValues(func() (*container.Client, error) { return s.logIn(authority) }))
	client, err := logIn.(func() (*container.Client, error))()
	if err != nil {
		return marked{errNoLogin, err}
	}
	err = request(client, name)
	if answer, ok := errors.AsType[*azcore.ResponseError](err); ok && !errors.Is(err, errNoLogin) {
		// The SDK's message has the reply's body, which can repeat a signature.
		err = fmt.Errorf("%d %s", answer.StatusCode, cmp.Or(answer.ErrorCode, http.StatusText(answer.StatusCode)))
		return marked{cmp.Or(azureMarks[answer.ErrorCode], statusMarks[answer.StatusCode]), err}
	}
	return err
}

func (s *azureStore) list(ctx context.Context, folder, _ string, yield func(driver.File) bool) error {
	authority, prefix := bucketAndPrefix(folder)
	// A folder that Hadoop made is listed twice: as a prefix, and as an empty blob that is marked as a folder.
	seen := map[string]bool{}
	once := func(file driver.File) bool {
		if !file.IsFolder {
			return yield(file)
		}
		isRepeat := seen[file.Name]
		seen[file.Name] = true
		return isRepeat || yield(file)
	}
	return eachPage(once, func(token string) (page []driver.File, next string, err error) {
		options := &container.ListBlobsHierarchyOptions{Prefix: &prefix, MaxResults: new(int32(pageSize)), Include: container.ListBlobsInclude{Metadata: true}}
		if token != "" {
			options.Marker = &token
		}
		var reply container.ListBlobsHierarchyResponse
		if err := s.call(authority, func(c *container.Client, _ string) (err error) {
			reply, err = c.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
			return err
		}); err != nil {
			return nil, "", err
		}
		if reply.Segment == nil {
			return nil, "", errNotAListing
		}
		for _, item := range reply.Segment.BlobItems {
			properties := valueOf(item.Properties)
			file := listed(prefix, valueOf(item.Name), valueOf(properties.ContentLength), valueOf(properties.LastModified))
			file.Revision = string(valueOf(properties.ETag))
			for key, value := range item.Metadata {
				file.IsFolder = file.IsFolder || strings.EqualFold(key, "hdi_isfolder") && strings.EqualFold(valueOf(value), "true")
			}
			page = append(page, file)
		}
		for _, inner := range reply.Segment.BlobPrefixes {
			page = append(page, listed(prefix, valueOf(inner.Name), 0, time.Time{}))
		}
		return page, valueOf(reply.NextMarker), nil
	})
}

func valueOf[T any](optional *T) T { return *cmp.Or(optional, new(T)) }

func (s *azureStore) open(ctx context.Context, path string, offset, length int64) (content io.ReadCloser, err error) {
	err = s.call(path, func(c *container.Client, name string) error {
		reply, err := c.NewBlobClient(name).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}})
		if err == nil {
			content, err = fromOffset(reply.Body, reply.ContentRange != nil, offset)
		}
		return err
	})
	return content, err
}

func (s *azureStore) create(ctx context.Context, path string, content []byte) error {
	ifAbsent := &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}}
	return s.call(path, func(c *container.Client, name string) error {
		_, err := c.NewBlockBlobClient(name).Upload(ctx, streaming.NopCloser(bytes.NewReader(content)), &blockblob.UploadOptions{AccessConditions: ifAbsent})
		return err
	})
}

func (s *azureStore) remove(ctx context.Context, path string) error {
	return s.call(path, func(c *container.Client, name string) error {
		_, err := c.NewBlobClient(name).Delete(ctx, nil)
		return err
	})
}
