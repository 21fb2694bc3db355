package kerberos

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"

	"terraform-provider-metastore/internal/config/settingfile"
)

// sessionKeyTypes are the types whose messages follow RFC 4121, best first among those that every KDC has.
var sessionKeyTypes = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
}

// profile is what a login needs from krb5.conf.
type profile struct {
	*config.Config
	defaultCache string
}

// relations maps a path such as "realms/EXAMPLE.COM/kdc" to its values. The library's own parser is no use for the
// files that distributions ship: it ignores includes, and fails on nested blocks and on newer values.
type relations map[string][]string

// readProfile reads a list of files, as KRB5_CONFIG spells it. The first value of a setting wins.
func readProfile(paths string) (*profile, error) {
	r := relations{}
	for _, path := range filepath.SplitList(paths) {
		if err := r.read(path, nil); err != nil {
			return nil, fmt.Errorf("cannot read the Kerberos configuration: %w", err)
		}
	}
	p := &profile{config.New(), r.libDefault("default_ccache_name")}
	defaults := &p.LibDefaults
	defaults.DefaultRealm = r.libDefault("default_realm")
	defaults.DefaultTktEnctypeIDs, defaults.DefaultTGSEnctypeIDs = loginKeyTypes, sessionKeyTypes
	lookup := cmp.Or(r.libDefault("dns_lookup_kdc"), r.libDefault("dns_fallback"))
	defaults.DNSLookupKDC = !slices.Contains([]string{"false", "no", "n", "off", "0", "nil"}, strings.ToLower(lookup))
	if limit, err := strconv.Atoi(r.libDefault("udp_preference_limit")); err == nil {
		defaults.UDPPreferenceLimit = limit
	}
	for path, values := range r {
		switch parts := strings.Split(path, "/"); {
		case len(parts) == 2 && parts[0] == "domain_realm":
			p.DomainRealm[strings.ToLower(parts[1])] = values[0]
		case len(parts) == 3 && parts[0] == "realms" && parts[2] == "kdc":
			p.Realms = append(p.Realms, config.Realm{Realm: parts[1], KDC: kdcAddresses(values)})
		}
	}
	return p, nil
}

func (r relations) libDefault(name string) string { return cmp.Or(r["libdefaults/"+name]...) }

func kdcAddresses(values []string) (addresses []string) {
	for _, value := range values {
		address, _, _ := strings.Cut(value, " ")
		if _, _, err := net.SplitHostPort(address); err != nil {
			address = net.JoinHostPort(strings.Trim(address, "[]"), "88")
		}
		addresses = append(addresses, address)
	}
	return addresses
}

var (
	sectionLine  = regexp.MustCompile(`^\[\s*(.*?)\s*\]`)
	includeLine  = regexp.MustCompile(`^(include|includedir)\s+([^=\s].*)`)
	relationLine = regexp.MustCompile(`^(\S+?)\*?\s*=\s*"?(.*?)"?(\s+[#;].*)?$`)
	includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)
)

func (r relations) read(path string, includers []string) error {
	if slices.Contains(includers, path) {
		return fmt.Errorf("%s includes itself", path)
	}
	data, err := settingfile.Read(path)
	if err != nil {
		return err
	}
	if slices.Contains(data, 0) {
		return fmt.Errorf("%s is not UTF-8 text", path)
	}
	var block []string
	var last string
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if m := sectionLine.FindStringSubmatch(line); m != nil {
			block = []string{m[1]}
		} else if m := includeLine.FindStringSubmatch(line); m != nil {
			if err := r.include(m[2], m[1] == "includedir", append(includers, path)); err != nil {
				return err
			}
		} else if m := relationLine.FindStringSubmatch(line); m != nil {
			if last = m[1]; m[2] == "{" {
				block = append(block, last)
			} else if m[2] != "" {
				key := strings.Join(append(block, last), "/")
				r[key] = append(r[key], m[2])
			}
		} else if line == "{" {
			block = append(block, last)
		} else if line[0] == '}' && len(block) > 1 {
			block = block[:len(block)-1]
		} else if block != nil {
			return fmt.Errorf("%s:%d is neither a [section] nor a name = value", path, i+1)
		}
	}
	return nil
}

func (r relations) include(path string, isDir bool, includers []string) error {
	if !isDir {
		return r.read(path, includers)
	}
	entries, err := os.ReadDir(path)
	// A krb5.conf that is copied into a container names folders that stayed behind.
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	for _, entry := range entries {
		if includedName.MatchString(entry.Name()) && !entry.IsDir() {
			if err := r.read(filepath.Join(path, entry.Name()), includers); err != nil && !os.IsNotExist(err) {
				return err
			}
		}
	}
	return nil
}
