package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/access/rangermask"
	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/access/sentry"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/review"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/transport/webhdfs"
)

func bindRangerFlags(flags *pflag.FlagSet, ranger *accessconfig.Ranger) {
	flags.StringVar(&ranger.URL, "ranger-url", "", "`URL` of Ranger Admin (or "+accessconfig.RangerURLVariable+")")
	flags.StringVar(&ranger.Username, "ranger-username", "", "`name` to log in to Ranger with (or METASTORE_RANGER_USERNAME); its password is METASTORE_RANGER_PASSWORD")
	flags.StringVar(&ranger.CAFile, "ranger-ca-file", "", "`path` of the CA certificates to trust for Ranger (or METASTORE_RANGER_CA_FILE)")
	bindKerberosFlags(flags, "ranger", "Ranger", "METASTORE_RANGER", &ranger.Kerberos)
}

func bindSentryFlags(flags *pflag.FlagSet, sentry *accessconfig.Sentry) {
	flags.Func("sentry-uris", "Sentry's `URIs`, separated by commas (or "+accessconfig.SentryURIsVariable+")", appendTo(&sentry.URIs))
	flags.StringVar(&sentry.User, "sentry-user", "", "`name` of an administrator of Sentry (or METASTORE_SENTRY_USER)")
	bindKerberosFlags(flags, "sentry", "Sentry", "METASTORE_SENTRY", &sentry.Kerberos)
}

func bindHDFSFlags(flags *pflag.FlagSet, hdfs *accessconfig.HDFS) {
	flags.Func("hdfs-urls", "web `URLs` of the NameNodes, separated by commas (or "+accessconfig.HDFSURLsVariable+")", appendTo(&hdfs.URLs))
	flags.StringVar(&hdfs.Nameservice, "hdfs-nameservice", "", "`name` of the file system in hdfs:// locations (or METASTORE_HDFS_NAMESERVICE)")
	flags.StringVar(&hdfs.User, "hdfs-user", "", "`name` to act as on HDFS without Kerberos (or METASTORE_HDFS_USER)")
	flags.StringVar(&hdfs.CAFile, "hdfs-ca-file", "", "`path` of the CA certificates to trust for HDFS (or METASTORE_HDFS_CA_FILE)")
	bindKerberosFlags(flags, "hdfs", "HDFS", "METASTORE_HDFS", &hdfs.Kerberos)
}

func bindKerberosFlags(flags *pflag.FlagSet, prefix, system, variables string, k *accessconfig.Kerberos) {
	flags.BoolFunc(prefix+"-kerberos", fmt.Sprintf("log in to %s with Kerberos (or %s_KERBEROS)", system, variables), func(text string) error {
		enabled, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("use true or false")
		}
		k.Enabled = &enabled
		return nil
	})
	flags.StringVar(&k.ServicePrincipal, prefix+"-service-principal", "", fmt.Sprintf("`principal` of %s (or %s_SERVICE_PRINCIPAL)", system, variables))
}

// accessSystems has the flags of the systems that say who can read, but for HDFS, which is also storage.
type accessSystems struct {
	ranger             accessconfig.Ranger
	sentry             accessconfig.Sentry
	services, catalogs []string
}

func (a *accessSystems) bindFlags(flags *pflag.FlagSet) {
	group := pflag.NewFlagSet("Flags of Ranger and Sentry", pflag.ContinueOnError)
	bindRangerFlags(group, &a.ranger)
	group.Func("ranger-service", "`name` of a service that guards this metastore; repeatable (default: all for Hive and Trino)", appendTo(&a.services))
	group.Func("trino-catalog", "Trino's `name` for this metastore; repeatable (default: each that Ranger's policies name)", appendTo(&a.catalogs))
	bindSentryFlags(group, &a.sentry)
	addGroup(flags, group)
}

// around takes resolved settings, and the client that was opened with them.
func (a *accessSystems) around(settings connection.Settings, client *catalog.Client, hdfs accessconfig.HDFS) review.Access {
	identify := func(ctx context.Context) (rangermask.Metastore, error) {
		return rangermask.Identify(ctx, settings, client)
	}
	return review.Access{Identify: identify, Clients: readers.Clients{
		Grants:   func() (*hmsgrant.Client, error) { return hmsgrant.New(client) },
		Ranger:   func() (*ranger.Client, error) { return ranger.Open(a.ranger, settings) },
		Sentry:   func() (*sentry.Client, error) { return sentry.Open(a.sentry, settings) },
		HDFS:     func() (*webhdfs.Client, error) { return hdfs.Client(settings) },
		Services: a.services, Catalogs: a.catalogs,
	}}
}

// flagOf spells the target of finding.Configure as a flag.
func flagOf(target string) string {
	setting, _, _ := strings.Cut(target, " ")
	return "--" + strings.NewReplacer(".", "-", "_", "-").Replace(setting) + strings.Replace(target[len(setting):], " = ", "=", 1)
}

// withFlagAdvice makes a missing setting a mistake in the command line. A password has no flag.
func withFlagAdvice(err error) error {
	unset, _ := errors.AsType[finding.Finding](err)
	switch {
	case !errors.Is(err, accessconfig.ErrUnset):
		return err
	case strings.HasSuffix(unset.Remedy.Target, ".password"):
		return usageError("set " + unset.Subject)
	}
	return usageError("set " + flagOf(unset.Remedy.Target) + " or " + unset.Subject)
}
