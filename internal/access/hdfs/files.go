package hdfs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
)

// A transfer takes a NameNode's answer to a request for a file's content, and closes its body. The answer is a redirect to
// a DataNode, or from a gateway such as HttpFS the content itself. It is part of the call, because a standby NameNode
// redirects too, and only the DataNode then says that the other NameNode must be asked.
type transfer func(answer *http.Response) error

// Open reads a file. The error for a missing one matches fs.ErrNotExist.
func (c *Client) Open(ctx context.Context, location string) (content io.ReadCloser, err error) {
	err = c.call(ctx, http.MethodGet, "OPEN", location, url.Values{}, transfer(func(answer *http.Response) (err error) {
		content = answer.Body
		if answer.StatusCode != http.StatusOK {
			content, err = c.follow(ctx, answer, nil, http.StatusOK)
		}
		return err
	}))
	return content, asFileError(err)
}

// Create writes a new file, and the folders above it. It never replaces one. It returns once the DataNodes have it all.
func (c *Client) Create(ctx context.Context, location string, content []byte) error {
	return c.call(ctx, http.MethodPut, "CREATE", location, url.Values{"overwrite": {"false"}}, transfer(func(answer *http.Response) error {
		reply, err := c.follow(ctx, answer, content, http.StatusCreated)
		if err != nil {
			return err
		}
		return reply.Close()
	}))
}

// follow repeats a request at the DataNode. Its errors leave out the URL, which under Kerberos holds a delegation token.
func (c *Client) follow(ctx context.Context, answer *http.Response, content []byte, success int) (io.ReadCloser, error) {
	_ = answer.Body.Close()
	target, err := answer.Location()
	if err != nil {
		return nil, fmt.Errorf("%s names no DataNode, so it is not a reply of WebHDFS; check the URL", answer.Status)
	}
	if answer.Request.URL.Scheme == "https" && target.Scheme != "https" {
		return nil, fmt.Errorf("the NameNode uses TLS, but sends the file's content to %s without it", target.Host)
	}
	request, err := http.NewRequestWithContext(ctx, answer.Request.Method, target.String(), bytes.NewReader(content))
	if err != nil {
		return nil, errors.New("the NameNode's redirect is not a valid URL")
	}
	// This marks it as a redirect, so that a Kerberos login goes only to the host that was first asked.
	request.Response = answer
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("X-XSRF-Header", "true")
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the DataNode %s must be reachable from this machine, or else use an HttpFS gateway: %w", target.Host, failure.Err)
	}
	if response.StatusCode == success {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	var failure struct{ RemoteException *RemoteError }
	if json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&failure) == nil && failure.RemoteException != nil {
		return nil, failure.RemoteException
	}
	return nil, fmt.Errorf("the DataNode %s answered %s", target.Host, response.Status)
}

// Remove deletes a file or an empty folder.
func (c *Client) Remove(ctx context.Context, location string) error {
	return c.call(ctx, http.MethodDelete, "DELETE", location, url.Values{"recursive": {"false"}}, nil)
}

// HoldsFiles reports whether a folder exists and has a file. Unlike a listing, the reply is short for any folder.
func (c *Client) HoldsFiles(ctx context.Context, location string) (bool, error) {
	var reply struct {
		ContentSummary *struct{ FileCount int64 }
	}
	err := asFileError(c.call(ctx, http.MethodGet, "GETCONTENTSUMMARY", location, url.Values{}, &reply))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case reply.ContentSummary == nil:
		return false, errors.New("the reply is not the summary that WebHDFS sends")
	}
	return reply.ContentSummary.FileCount > 0, nil
}

func asFileError(err error) error {
	if remote, ok := errors.AsType[*RemoteError](err); ok && remote.Exception == "FileNotFoundException" {
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return err
}
