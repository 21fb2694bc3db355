package thriftconn

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Endpoint is a parsed URI, with its port filled in.
type Endpoint struct {
	Scheme, Host, Port, Path string
}

var defaultPorts = map[string]string{"thrift": "9083", "http": "80", "https": "443", "zookeeper": "2181"}

// ParseURI checks a URI's form. Its errors never repeat a password that the URI holds.
func ParseURI(uri string) (Endpoint, error) {
	uri = strings.TrimSpace(uri)
	if strings.Contains(uri, "@") {
		return Endpoint{}, errors.New("a URI must not hold a user or password: those have settings of their own")
	}
	if strings.Contains(uri, ",") {
		return Endpoint{}, fmt.Errorf("%q holds a comma: give each URI as an entry of its own", uri)
	}
	u, err := url.Parse(uri)
	if err != nil || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "" {
		return Endpoint{}, fmt.Errorf("%q is not a URI of the form thrift://host:9083", uri)
	}
	defaultPort, known := defaultPorts[u.Scheme]
	if !known {
		return Endpoint{}, fmt.Errorf("%q has the scheme %q: use thrift, http, https or zookeeper", uri, u.Scheme)
	}
	e := Endpoint{u.Scheme, u.Hostname(), cmp.Or(u.Port(), defaultPort), strings.TrimSuffix(u.EscapedPath(), "/")}
	if port, err := strconv.ParseUint(e.Port, 10, 16); err != nil || port == 0 {
		return Endpoint{}, fmt.Errorf("%q has a port outside 1 to 65535", uri)
	}
	if e.Scheme == "thrift" && e.Path != "" {
		return Endpoint{}, fmt.Errorf("%q has a path, which a thrift:// URI cannot use", uri)
	}
	return e, nil
}

// Address returns host:port.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, e.Port) }

// IsHTTP reports whether calls travel as HTTP requests.
func (e Endpoint) IsHTTP() bool { return e.Scheme == "http" || e.Scheme == "https" }

func (e Endpoint) String() string { return e.Scheme + "://" + e.Address() + e.Path }
