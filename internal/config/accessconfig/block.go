package accessconfig

import (
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/attrs"
)

// OfBlock reads the values of a provider block, as connection.OfBlock does.
func OfBlock(values attrs.Object) (Ranger, Sentry, HDFS) {
	b := connection.Block(values)
	r, s, h := b.Nested("ranger"), b.Nested("sentry"), b.Nested("hdfs")
	ranger := Ranger{
		URL: r.Text("url"), Username: r.Text("username"), Password: r.Text("password"), CAFile: r.Text("ca_file"),
		CreatePrincipals: r.Text("create_principals") == "true", Kerberos: kerberosOf(r),
	}
	hdfs := HDFS{
		URLs: h.Texts("urls"), Nameservice: h.Text("nameservice"), User: h.Text("user"), CAFile: h.Text("ca_file"),
		RPCAddresses: h.Texts("rpc_addresses"), RPCPrincipal: h.Text("rpc_principal"), Kerberos: kerberosOf(h),
	}
	return ranger, Sentry{URIs: s.Texts("uris"), User: s.Text("user"), Kerberos: kerberosOf(s)}, hdfs
}

func kerberosOf(b connection.Block) Kerberos {
	return Kerberos{Enabled: b.Flag("kerberos"), ServicePrincipal: b.Text("service_principal")}
}
