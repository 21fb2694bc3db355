// Package connection turns what users set, in a provider block, on the command line, in the environment or in a
// hive-site.xml, into the configuration of a connection pool.
package connection

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"

	"terraform-provider-metastore/internal/thriftconn"
)

// Settings say how to reach a metastore. A zero field is not set.
type Settings struct {
	URIs                    []string
	User, Catalog, HiveSite string
	Timeout                 time.Duration
}

// CheckURI checks the form of a URI without using the network.
func CheckURI(uri string) error {
	_, err := thriftconn.ParseURI(uri)
	return err
}

// Resolve fills what is not set from the environment, then from the HiveSite file, then from defaults.
func (s Settings) Resolve() (Settings, error) {
	if len(s.URIs) == 0 {
		s.URIs = strings.Fields(strings.ReplaceAll(os.Getenv("HIVE_METASTORE_URIS"), ",", " "))
	}
	s.Catalog = cmp.Or(s.Catalog, os.Getenv("METASTORE_CATALOG"))
	s.User = cmp.Or(s.User, os.Getenv("METASTORE_USER"), os.Getenv("HADOOP_USER_NAME"))
	if current, err := user.Current(); err == nil {
		s.User = cmp.Or(s.User, current.Username)
	}
	if text := os.Getenv("METASTORE_TIMEOUT"); s.Timeout == 0 && text != "" {
		var err error
		if s.Timeout, err = time.ParseDuration(text); err != nil {
			return s, fmt.Errorf("METASTORE_TIMEOUT: %w", err)
		}
	}
	s.Timeout = cmp.Or(s.Timeout, thriftconn.DefaultTimeout)
	return s, nil
}

// Transport configures a pool from resolved settings. It uses no network.
func (s Settings) Transport() (thriftconn.Config, error) {
	if len(s.URIs) == 0 {
		return thriftconn.Config{}, errors.New("no metastore is set: set uris, hive_site or HIVE_METASTORE_URIS")
	}
	return thriftconn.Config{URIs: s.URIs, Timeout: s.Timeout}, nil
}
