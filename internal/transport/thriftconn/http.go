package thriftconn

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-metastore/internal/transport/thriftcodec"
)

// httpLink posts each message over a socket of its own. An http.Client would hide whether a request had left.
type httpLink struct {
	*socket
	url       string
	header    func() (http.Header, error)
	responses *bufio.Reader
	// reopen replaces a socket that is spent, because the server ended it with its last response.
	reopen func(context.Context) (*socket, error)
	spent  bool
}

func (l *httpLink) alive() bool { return l.spent || l.socket.alive() }

const maxHeaderSize = 1 << 20

func (l *httpLink) exchange(ctx context.Context, message []byte, read func(io.Reader) error) error {
	request, err := l.newRequest(ctx, message)
	var encoded bytes.Buffer
	if err == nil {
		err = request.Write(&encoded)
	}
	if err != nil {
		return notSent(misconfigured(err))
	}
	if l.spent {
		fresh, err := l.reopen(ctx)
		if err != nil {
			return notSent(err)
		}
		l.socket, l.spent = fresh, false
	}
	return l.socket.exchange(ctx, encoded.Bytes(), func(stream io.Reader) error {
		limit := &sizeLimit{stream, maxHeaderSize}
		l.responses.Reset(limit)
		if start, err := l.responses.Peek(4); err != nil {
			return err
		} else if string(start) != "HTTP" {
			return wrongProtocol(start)
		}
		response, err := http.ReadResponse(l.responses, request)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return statusError(request, response)
		}
		limit.left = thriftcodec.MaxMessageSize
		if err := read(response.Body); err != nil {
			return err
		}
		if l.spent = response.Close || response.Body.Close() != nil; l.spent {
			l.close()
		}
		return nil
	})
}

func (l *httpLink) newRequest(ctx context.Context, message []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.url, bytes.NewReader(message))
	if err == nil && l.header != nil {
		request.Header, err = l.header()
	}
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-thrift")
	request.Header.Set("Accept", "application/x-thrift")
	return request, nil
}

var markup = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)

func statusError(request *http.Request, response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10))
	words := strings.Join(strings.Fields(markup.ReplaceAllString(string(body), " ")), " ")
	if _, secret, _ := strings.Cut(request.Header.Get("Authorization"), " "); secret != "" {
		words = strings.ReplaceAll(words, secret, "(hidden)")
	}
	err := fmt.Errorf("the server answered HTTP %d %.200q", response.StatusCode, words)
	switch code := response.StatusCode; {
	case code >= http.StatusInternalServerError || code < http.StatusMultipleChoices:
		return err
	case code == http.StatusRequestTimeout || code == http.StatusTooManyRequests:
		return notSent(err)
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return notSent(misconfigured(fmt.Errorf("%w: check the user, or the auth block's token and its expiry", err)))
	default:
		return notSent(misconfigured(fmt.Errorf("%w: check the URI, whose path is usually /metastore", err)))
	}
}
