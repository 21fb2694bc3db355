package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"terraform-provider-metastore/internal/config/settingfile"
	"terraform-provider-metastore/internal/transport/thriftconn"
)

const (
	defaultNamespace = "hive_metastore"
	// memberTimeout is how long one member may take before the next is asked.
	memberTimeout = 15 * time.Second
)

// ensemble is the ZooKeeper in which metastores register, each as a child of one node that holds its host:port.
type ensemble struct {
	members   []thriftconn.Endpoint
	serverURI func(address string) string
}

func (e ensemble) servers(ctx context.Context) ([]string, error) {
	// A connection string has the path once, after its last member.
	namespace := cmp.Or(e.members[len(e.members)-1].Path, e.members[0].Path, "/"+defaultNamespace)
	var failures []error
	for _, member := range e.members {
		uris, err := e.ask(ctx, member.Address(), namespace)
		switch {
		case err == nil && len(uris) > 0:
			return uris, nil
		case err == nil || errors.Is(err, zk.ErrNoNode):
			return nil, fmt.Errorf("no metastore is registered under %s in the ZooKeeper at %s: check the namespace, and that a metastore is running", namespace, member.Address())
		}
		failures = append(failures, fmt.Errorf("cannot read %s from the ZooKeeper at %s: %w", namespace, member.Address(), err))
	}
	return nil, errors.Join(failures...)
}

func (e ensemble) ask(ctx context.Context, member, namespace string) (uris []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, memberTimeout)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", member)
	if err != nil {
		return nil, err
	}
	// The library would redial for ever and takes no context, so it gets this one socket, which ctx closes.
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	session, _, err := zk.Connect([]string{socket.RemoteAddr().String()}, memberTimeout,
		zk.WithDialer(func(string, string, time.Duration) (net.Conn, error) { return socket, nil }),
		zk.WithLogger(log.New(io.Discard, "", 0)), zk.WithMaxBufferSize(settingfile.MaxSize))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	children, _, err := session.Children(namespace)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	for _, child := range children {
		address, _, err := session.Get(namespace + "/" + child)
		if err != nil && !errors.Is(err, zk.ErrNoNode) {
			return nil, err
		}
		if len(address) > 0 {
			uris = append(uris, e.serverURI(strings.TrimSpace(string(address))))
		}
	}
	return uris, nil
}
