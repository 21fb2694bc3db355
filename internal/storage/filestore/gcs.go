package filestore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/transport/httpclient"
	"terraform-provider-metastore/internal/transport/retry"
)

// maxReplyBytes is far more than an error or a page of a listing takes.
const maxReplyBytes = 32 << 20

// gcsStore speaks the JSON API. Google's own client would bring hundreds of packages for these four calls.
type gcsStore struct {
	http     httpclient.Client
	endpoint string
	// tokens is nil for an emulator.
	tokens oauth2.TokenSource
}

// send repeats a request after a passing fault. The caller closes the reply.
func (g gcsStore) send(ctx context.Context, method, address string, header http.Header, content []byte) (*http.Response, error) {
	pauses := retry.Backoff{First: firstPause, Longest: longestPause}
	for tries := 1; ; tries++ {
		request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
		if err != nil {
			return nil, err
		}
		request.Header = header.Clone()
		if g.tokens != nil {
			token, err := g.tokens.Token()
			if err != nil {
				return nil, marked{errNoLogin, fmt.Errorf("logging in to Google: %w", err)}
			}
			token.SetAuthHeader(request)
		}
		response, err := g.http.Do(request)
		passing := !failedProbe(err)
		if err == nil {
			if response.StatusCode < http.StatusMultipleChoices {
				return response, nil
			}
			passing, err = isPassing(response.StatusCode), gcsRefusal(response)
			_ = response.Body.Close()
		}
		if !passing || tries == requestTries || pauses.Wait(ctx) != nil {
			return nil, err
		}
	}
}

// gcsRefusal reads JSON, or the plain text with which a download fails.
func gcsRefusal(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	var failure struct{ Error struct{ Message string } }
	_ = json.Unmarshal(text, &failure)
	message := cmp.Or(failure.Error.Message, strings.TrimSpace(string(text)))
	err := fmt.Errorf("%s: %.300s", response.Status, message)
	// Only a request that names an object can miss one, and only the message tells it from a missing bucket.
	namesObject := strings.Contains(response.Request.URL.EscapedPath(), "/o/")
	if response.StatusCode == http.StatusNotFound && namesObject && !strings.Contains(message, "bucket does not exist") {
		return marked{errMissing, err}
	}
	return marked{statusMarks[response.StatusCode], err}
}

func (g gcsStore) objects(prefix, bucket string) string {
	return g.endpoint + prefix + "/storage/v1/b/" + url.PathEscape(bucket) + "/o"
}

func (g gcsStore) object(path string) string {
	bucket, key, _ := strings.Cut(path, "/")
	return g.objects("", bucket) + "/" + url.PathEscape(key)
}

func (g gcsStore) list(ctx context.Context, folder, after string, yield func(driver.File) bool) error {
	bucket, prefix := bucketAndPrefix(folder)
	return eachPage(yield, func(token string) (page []driver.File, next string, err error) {
		query := url.Values{
			"prefix": {prefix}, "delimiter": {"/"}, "maxResults": {strconv.Itoa(pageSize)},
			"fields": {"kind,nextPageToken,prefixes,items(name,size,updated)"},
		}
		if token != "" {
			query.Set("pageToken", token)
		}
		if after != "" {
			query.Set("startOffset", prefix+after)
		}
		response, err := g.send(ctx, http.MethodGet, g.objects("", bucket)+"?"+query.Encode(), http.Header{}, nil)
		if err != nil {
			return nil, "", err
		}
		defer response.Body.Close()
		var reply struct {
			Kind, NextPageToken string
			Prefixes            []string
			Items               []struct {
				Name    string
				Size    int64 `json:",string"`
				Updated time.Time
			}
		}
		if err := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&reply); err != nil {
			return nil, "", fmt.Errorf("%w: %w", errNotAListing, err)
		} else if reply.Kind != "storage#objects" {
			return nil, "", errNotAListing
		}
		for _, object := range reply.Items {
			page = append(page, listed(prefix, object.Name, object.Size, object.Updated))
		}
		for _, inner := range reply.Prefixes {
			page = append(page, listed(prefix, inner, 0, time.Time{}))
		}
		return page, reply.NextPageToken, nil
	})
}

func (g gcsStore) open(ctx context.Context, path string, offset, length int64) (io.ReadCloser, error) {
	response, err := g.send(ctx, http.MethodGet, g.object(path)+"?alt=media", http.Header{"Range": {byteRange(offset, length)}}, nil) //nolint:bodyclose // The caller does.
	if err != nil {
		return nil, err
	}
	return fromOffset(response.Body, response.StatusCode == http.StatusPartialContent, offset)
}

func (g gcsStore) create(ctx context.Context, path string, content []byte) error {
	bucket, key, _ := strings.Cut(path, "/")
	// Generation 0 stands for no live object.
	address := g.objects("/upload", bucket) + "?uploadType=media&ifGenerationMatch=0&name=" + url.QueryEscape(key)
	response, err := g.send(ctx, http.MethodPost, address, http.Header{"Content-Type": {"application/octet-stream"}}, content)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (g gcsStore) remove(ctx context.Context, path string) error {
	response, err := g.send(ctx, http.MethodDelete, g.object(path), http.Header{}, nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
