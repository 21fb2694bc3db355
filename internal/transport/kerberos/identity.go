package kerberos

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"terraform-provider-metastore/internal/config/settingfile"
)

// identity is a principal with the means to prove it.
type identity struct {
	name, realm string
	client      *client.Client
	cache       string // the ticket cache's path, when there is neither keytab nor password
}

func (id *identity) String() string { return id.name + "@" + id.realm }

// Active Directory does not negotiate FAST, which the library demands by default.
var withoutFAST = client.DisablePAFXFAST(true)

func (c Credentials) load() (*identity, error) {
	hasKeytab := c.Keytab != "" || c.KeytabBase64 != ""
	if hasKeytab && c.Password != "" {
		return nil, errors.New("the Kerberos login has both a keytab and a password: keep one")
	}
	conf, err := readProfile(cmp.Or(c.Config, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, err
	}
	id := new(identity)
	id.name, id.realm, _ = strings.Cut(c.Principal, "@")
	switch {
	case hasKeytab:
		err = id.useKeytab(c, conf)
	case c.Password != "":
		err = id.usePassword(c.Password, conf)
	default:
		err = id.useCache(cmp.Or(c.Cache, os.Getenv("KRB5CCNAME"), conf.defaultCache, "/tmp/krb5cc_%{uid}"), conf)
	}
	if err != nil {
		return nil, err
	}
	return id, nil
}

func (id *identity) usePassword(password string, conf *profile) error {
	if id.realm = cmp.Or(id.realm, conf.LibDefaults.DefaultRealm); id.name == "" || id.realm == "" {
		return errors.New("a Kerberos password needs a principal such as ann@EXAMPLE.COM")
	}
	id.client = client.NewWithPassword(id.name, id.realm, password, conf.Config, withoutFAST)
	return nil
}

func (id *identity) matches(name, realm string) bool {
	return cmp.Or(id.name, name) == name && cmp.Or(id.realm, realm) == realm
}

func (id *identity) useCache(name string, conf *profile) (err error) {
	if id.cache, err = cachePath(name); err != nil {
		return err
	}
	owner, _, err := readCache(id.cache)
	if err != nil {
		return err
	}
	at := strings.LastIndex(owner, "@")
	if !id.matches(owner[:at], owner[at+1:]) {
		return fmt.Errorf("the ticket cache %s belongs to %s, not to %s: run kinit, or use a keytab", id.cache, owner, strings.TrimSuffix(id.String(), "@"))
	}
	id.name, id.realm = owner[:at], owner[at+1:]
	id.client = client.NewWithPassword(id.name, id.realm, "", conf.Config)
	return nil
}

// loginKeyTypes are those of the long-term keys that can log in, best first.
var loginKeyTypes = append(slices.Clone(sessionKeyTypes), etypeID.DES3_CBC_SHA1_KD, etypeID.RC4_HMAC)

func (id *identity) useKeytab(c Credentials, conf *profile) error {
	keys, err := c.readKeytab()
	if err != nil {
		return err
	}
	var holders []string
	var held []int32
	for _, entry := range keys.Entries {
		name, realm := strings.Join(entry.Principal.Components, "/"), entry.Principal.Realm
		holders = append(holders, name+"@"+realm)
		if id.matches(name, realm) {
			id.name, id.realm = name, realm
			held = append(held, entry.Key.KeyType)
		}
	}
	if held == nil {
		slices.Sort(holders)
		return fmt.Errorf("the keytab has no key for the principal %q: it has keys for %q", c.Principal, slices.Compact(holders))
	}
	// The KDC answers in the first type that the request lists, whether or not the keytab has it. The rest of the list
	// is for the session key.
	usable := slices.DeleteFunc(slices.Clone(loginKeyTypes), func(t int32) bool { return !slices.Contains(held, t) })
	if len(usable) == 0 {
		return fmt.Errorf("the keytab's keys for %s have the encryption types %d, which are not supported: export AES keys", id, held)
	}
	conf.LibDefaults.DefaultTktEnctypeIDs = append(usable, sessionKeyTypes...)
	id.client = client.NewWithKeytab(id.name, id.realm, keys, conf.Config, withoutFAST)
	return nil
}

func (c Credentials) readKeytab() (*keytab.Keytab, error) {
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(c.KeytabBase64))
	if c.KeytabBase64 == "" {
		data, err = settingfile.Read(strings.TrimPrefix(c.Keytab, "FILE:"))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the keytab: %w", err)
	}
	keys := keytab.New()
	// The library's errors quote the file's content, which is secret.
	if !parses(keys.Unmarshal, data) {
		return nil, fmt.Errorf("%s is not a keytab, or is damaged: check it with klist -k", cmp.Or(c.Keytab, "the base64 text"))
	}
	return keys, nil
}
