package filestore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/transport/webhdfs"
)

type hdfsStore struct{ client *webhdfs.Client }

func (s Settings) connectHDFS() (store, error) {
	if s.HDFS == nil {
		return nil, notSetUp(errors.New("no NameNode is set"))
	}
	client, err := s.HDFS()
	if errors.Is(err, accessconfig.ErrUnset) {
		return nil, notSetUp(err)
	}
	return hdfsStore{client}, err
}

var exceptionMarks = map[string]error{
	"FileNotFoundException": errMissing, "AccessControlException": errDenied, "AuthorizationException": errDenied, "SecurityException": errDenied,
}

func hdfsError(err error) error {
	remote, answered := errors.AsType[*webhdfs.RemoteError](err)
	switch {
	case errors.Is(err, webhdfs.ErrLogin):
		return marked{errNoLogin, err}
	case errors.Is(err, webhdfs.ErrOtherCluster):
		return marked{errDenied, err}
	// The NameNode's message is all that tells a file in the way from a lack of permission.
	case answered && strings.Contains(remote.Message, "(is not a directory)"):
		return marked{errMissing, err}
	case answered:
		return marked{exceptionMarks[remote.Exception], err}
	}
	return err
}

func (h hdfsStore) list(ctx context.Context, folder, after string, yield func(driver.File) bool) error {
	return eachPage(yield, func(token string) (page []driver.File, next string, err error) {
		entries, next, err := h.client.List(ctx, folder, cmp.Or(token, after))
		for _, entry := range entries {
			page = append(page, driver.File{
				Name: entry.PathSuffix, Size: entry.Length, Modified: time.UnixMilli(entry.ModificationTime), IsFolder: entry.Type == "DIRECTORY",
			})
		}
		return page, next, hdfsError(err)
	})
}

func (h hdfsStore) open(ctx context.Context, path string, offset, length int64) (io.ReadCloser, error) {
	content, err := h.client.Open(ctx, path, offset, length)
	// An offset past the end has no exception of its own.
	if _, answered := errors.AsType[*webhdfs.RemoteError](err); answered && offset > 0 {
		if status, err := h.client.Status(ctx, path); err == nil && offset >= status.Length {
			return nil, errPastEnd
		}
	}
	return content, hdfsError(err)
}

// create writes a draft and renames it, because HDFS shows a file from its first byte on.
func (h hdfsStore) create(ctx context.Context, path string, content []byte) error {
	draft := path[:strings.LastIndex(path, "/")+1] + draftName()
	err := hdfsError(h.client.Create(ctx, draft, content))
	if errors.Is(err, errMissing) {
		return errors.Unwrap(err)
	}
	if err == nil {
		if err = h.client.Rename(ctx, draft, path); err == nil {
			return nil
		}
		// A gateway gives no reason for a refused rename, and one whose reply was lost may have been carried out.
		if _, statusErr := h.client.Status(ctx, path); statusErr == nil {
			err = errTaken
		}
	}
	if !concernsEveryPath(err) && !errors.Is(err, errDenied) {
		_ = h.client.Remove(context.WithoutCancel(ctx), draft)
	}
	return err
}

func (h hdfsStore) remove(ctx context.Context, path string) error {
	return hdfsError(h.client.Remove(ctx, path))
}
