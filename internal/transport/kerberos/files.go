package kerberos

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"

	"terraform-provider-metastore/internal/config/settingfile"
)

// parses guards the library's parsers, which panic on a file that is cut short.
func parses(unmarshal func([]byte) error, data []byte) (ok bool) {
	defer func() { _ = recover() }()
	return unmarshal(data[:len(data):len(data)]) == nil
}

// cachePath finds the file behind a name as KRB5CCNAME spells it.
func cachePath(name string) (string, error) {
	name = strings.NewReplacer("%{uid}", strconv.Itoa(os.Getuid()), "%{euid}", strconv.Itoa(os.Geteuid()), "%{TEMP}", os.TempDir()).Replace(name)
	switch kind, rest, _ := strings.Cut(name, ":"); kind {
	case "FILE":
		return rest, nil
	case "DIR":
		if file, isFile := strings.CutPrefix(rest, ":"); isFile {
			return file, nil
		}
		primary, err := settingfile.Read(filepath.Join(rest, "primary"))
		if err != nil {
			return "", fmt.Errorf("cannot read the ticket cache: %w: run kinit, or use a keytab", err)
		}
		return filepath.Join(rest, strings.TrimSpace(string(primary))), nil
	case "KEYRING", "KCM", "API", "MEMORY", "MSLSA":
		return "", fmt.Errorf("the ticket cache %s is not a file: set KRB5CCNAME=FILE:/some/path and run kinit again, or use a keytab", name)
	default:
		return name, nil
	}
}

// readCache returns the cache's principal and its ticket-granting ticket.
func readCache(path string) (string, ticket, error) {
	data, err := settingfile.Read(path)
	if err != nil {
		return "", ticket{}, fmt.Errorf("cannot read the ticket cache: %w: run kinit, or use a keytab", err)
	}
	var cache credentials.CCache
	// A keytab starts like a cache of the long obsolete version 2.
	if len(data) < 2 || data[1] < 3 || !parses(cache.Unmarshal, data) {
		return "", ticket{}, fmt.Errorf("%s is not a ticket cache, or is damaged: run kinit", path)
	}
	realm := cache.GetClientRealm()
	var latest ticket
	for _, entry := range cache.GetEntries() {
		t := ticket{key: entry.Key, obtained: time.Now(), end: entry.EndTime, renewEnd: entry.RenewTill}
		if entry.Server.PrincipalName.Equal(grantingService(realm)) && t.end.After(latest.end) && t.Unmarshal(entry.Ticket) == nil {
			latest = t
		}
	}
	if latest.end.IsZero() {
		return "", ticket{}, fmt.Errorf("the ticket cache %s has no ticket-granting ticket: run kinit", path)
	}
	return cache.GetClientPrincipalName().PrincipalNameString() + "@" + realm, latest, nil
}
