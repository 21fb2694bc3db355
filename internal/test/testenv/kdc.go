package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Realm is the realm of every KDC that StartKDC starts.
const Realm = "LAKE.TEST"

// KDC is a running MIT Kerberos KDC.
type KDC struct {
	Config string // the path of krb5.conf

	dir, prefix string
	process     *Process
}

const krb5Conf = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false
[realms]
  %[1]s = {
    kdc = %[2]s
  }
`

const kdcConf = `[realms]
  %[1]s = {
    kdc_listen = %[2]s
    kdc_tcp_listen = %[2]s
    database_name = %[3]s/principal
    key_stash_file = %[3]s/stash
    max_renewable_life = 1d
  }
[logging]
  kdc = STDERR
`

// StartKDC starts a KDC that has no users or services yet.
func StartKDC(ctx context.Context) (k *KDC, err error) {
	k = new(KDC)
	if k.prefix, err = Conda(ctx, "krb5=1.22"); err != nil {
		return nil, err
	}
	if k.dir, err = os.MkdirTemp("", "kdc-"); err != nil {
		return nil, err
	}
	k.Config = filepath.Join(k.dir, "krb5.conf")
	if err := k.start(ctx); err != nil {
		k.Stop()
		return nil, fmt.Errorf("starting a KDC: %w", err)
	}
	return k, nil
}

func (k *KDC) start(ctx context.Context) error {
	port, err := FreePort()
	if err != nil {
		return err
	}
	addr := LoopbackAddr(port)
	files := map[string]string{"krb5.conf": fmt.Sprintf(krb5Conf, Realm, addr), "kdc.conf": fmt.Sprintf(kdcConf, Realm, addr, k.dir)}
	if err := WriteFiles(k.dir, files); err != nil {
		return err
	}
	if err := runQuietly(k.command(ctx, "sbin/kdb5_util", "create", "-s", "-P", rand.Text())); err != nil {
		return err
	}
	if k.process, err = StartProcess(k.command(context.WithoutCancel(ctx), "sbin/krb5kdc", "-n"), filepath.Join(k.dir, "kdc.log")); err != nil {
		return err
	}
	return k.process.WaitReady(ctx, Listening(addr))
}

func (k *KDC) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(k.prefix, program), args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+k.Config, "KRB5_KDC_PROFILE="+filepath.Join(k.dir, "kdc.conf"))
	return cmd
}

func runQuietly(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, tail(output))
	}
	return nil
}

// Admin runs one kadmin command.
func (k *KDC) Admin(ctx context.Context, command ...string) error {
	return runQuietly(k.command(ctx, "sbin/kadmin.local", command...))
}

// AddPrincipal creates a principal such as "HTTP/localhost", and returns the path of its keytab. The options are
// those of kadmin's add_principal, such as "-pw", "secret".
func (k *KDC) AddPrincipal(ctx context.Context, name string, options ...string) (string, error) {
	if !slices.Contains(options, "-pw") {
		options = append([]string{"-randkey"}, options...)
	}
	if err := k.Admin(ctx, slices.Concat([]string{"add_principal", "+requires_preauth"}, options, []string{name})...); err != nil {
		return "", err
	}
	keytab := filepath.Join(k.dir, strings.ReplaceAll(name, "/", "_")+".keytab")
	return keytab, k.Admin(ctx, "ktadd", "-norandkey", "-k", keytab, name)
}

// Kinit logs in with a keytab, and returns the path of the principal's ticket cache. The options are kinit's.
func (k *KDC) Kinit(ctx context.Context, name, keytab string, options ...string) (string, error) {
	cache := strings.TrimSuffix(keytab, ".keytab") + ".cache"
	return cache, runQuietly(k.command(ctx, "bin/kinit", slices.Concat(options, []string{"-k", "-t", keytab, "-c", cache, name})...))
}

// JVMArg points a JVM at the KDC.
func (k *KDC) JVMArg() string { return "-Djava.security.krb5.conf=" + k.Config }

// Stop ends the KDC and deletes its files.
func (k *KDC) Stop() {
	if k.process != nil {
		k.process.Kill()
	}
	_ = os.RemoveAll(k.dir)
}
