package testenv

import "testing"

// StartHDFSWithFiles is [StartHDFS] with a DataNode, which files need and permissions do not.
func StartHDFSWithFiles(t testing.TB, kdc *KDC) *HDFS {
	t.Helper()
	return startHDFS(t, kdc, 1)
}

// MetastoreOptions describe a metastore of the 4.0 line whose warehouse is on this file system, without Kerberos.
func (h *HDFS) MetastoreOptions(t testing.TB) MetastoreOptions {
	t.Helper()
	jars, err := MavenArtifacts(t.Context(), "org.apache.hadoop:hadoop-hdfs-client:3.3.6")
	must(t, err)
	const failover = "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
	return MetastoreOptions{
		Line: Line40, Warehouse: "hdfs://" + HDFSNameservice + "/warehouse", ExtraClasspath: jars,
		Env: []string{"HADOOP_USER_NAME=" + HDFSSuperuser},
		Config: map[string]string{
			"hive.metastore.execute.setugi":                         "false",
			"dfs.nameservices":                                      HDFSNameservice,
			"dfs.ha.namenodes." + HDFSNameservice:                   "nn0,nn1",
			"dfs.namenode.rpc-address." + HDFSNameservice + ".nn0":  LoopbackAddr(h.rpcPorts[0]),
			"dfs.namenode.rpc-address." + HDFSNameservice + ".nn1":  LoopbackAddr(h.rpcPorts[1]),
			"dfs.client.failover.proxy.provider." + HDFSNameservice: failover,
		},
	}
}
