package testenv

import (
	_ "embed"
	"strconv"
	"testing"
)

//go:embed java/SentryLauncher.java
var sentryLauncherSource string

// SentryAdmin is the user who may change the policies of the server that [StartSentry] starts. The user ann may not.
const SentryAdmin = "hive"

// sentryArtifacts are listed one by one, because Sentry's own dependencies include all of Hive, and some that are in
// repositories that have closed. In 2.0.0 the service is part of sentry-provider-db.
var sentryArtifacts = []string{
	"org.apache.sentry:sentry-provider-db:2.0.0", "org.apache.sentry:sentry-core-common:2.0.0",
	"org.apache.sentry:sentry-core-model-db:2.0.0", "org.apache.sentry:sentry-provider-common:2.0.0",
	"org.apache.sentry:sentry-provider-file:2.0.0", "org.apache.sentry:sentry-policy-common:2.0.0",
	"org.apache.sentry:sentry-policy-engine:2.0.0", "org.apache.sentry:sentry-binding-hive-conf:2.0.0",
	"org.apache.sentry:sentry-binding-hive-follower:2.0.0", "org.apache.sentry:sentry-hdfs-common:2.0.0",
	"org.datanucleus:datanucleus-core:4.1.17", "org.datanucleus:datanucleus-api-jdo:4.2.5",
	"org.datanucleus:datanucleus-rdbms:4.1.17", "org.datanucleus:javax.jdo:3.2.0-m3", "javax.transaction:transaction-api:1.1",
	"org.apache.derby:derby:10.13.1.1", "com.jolbox:bonecp:0.8.0.RELEASE", "com.google.guava:guava:14.0.1",
	"org.apache.shiro:shiro-core:1.4.0", "org.apache.thrift:libthrift:0.9.3", "org.apache.thrift:libfb303:0.9.3",
	"com.codahale.metrics:metrics-core:3.0.2", "com.codahale.metrics:metrics-jvm:3.0.2", "com.codahale.metrics:metrics-servlets:3.0.2",
	"commons-cli:commons-cli:1.2", "commons-io:commons-io:2.4", "commons-lang:commons-lang:2.6", "org.apache.commons:commons-lang3:3.12.0",
	"commons-logging:commons-logging:1.2", "commons-collections:commons-collections:3.2.2",
	"commons-configuration:commons-configuration:1.6", "org.apache.hadoop:hadoop-common:2.7.5", "org.apache.hadoop:hadoop-auth:2.7.5",
	"org.apache.hadoop:hadoop-mapreduce-client-core:2.7.5", "org.apache.hive:hive-common:2.3.2", "org.apache.hive:hive-metastore:2.3.2",
	"log4j:log4j:1.2.16", "org.slf4j:slf4j-api:1.7.25", "org.slf4j:slf4j-log4j12:1.7.25",
	"org.codehaus.jackson:jackson-core-asl:1.9.13", "org.codehaus.jackson:jackson-mapper-asl:1.9.13",
	"org.apache.zookeeper:zookeeper:3.4.6", "javax.servlet:javax.servlet-api:3.1.0",
}

// StartSentry runs a Sentry service until the test ends, and returns its thrift:// URI. Unless kdc is nil, it runs as
// sentry/localhost, and lets only SentryAdmin connect.
func StartSentry(t testing.TB, kdc *KDC) string {
	t.Helper()
	port := freePort(t)
	site := map[string]string{
		"sentry.service.security.mode":        "none",
		"sentry.service.server.rpc-address":   loopback,
		"sentry.service.server.rpc-port":      strconv.Itoa(port),
		"sentry.service.admin.group":          "admins",
		"sentry.service.processor.factories":  "org.apache.sentry.provider.db.service.thrift.SentryPolicyStoreProcessorFactory",
		"sentry.store.jdbc.url":               "jdbc:derby:memory:sentry;create=true",
		"sentry.store.jdbc.password":          "unused",
		"sentry.verify.schema.version":        "false",
		"sentry.store.group.mapping":          "org.apache.sentry.provider.file.LocalGroupMappingService",
		"sentry.store.group.mapping.resource": "users.ini",
	}
	if kdc != nil {
		site["sentry.service.security.mode"], site["sentry.service.allow.connect"] = "kerberos", SentryAdmin
		site["sentry.service.server.principal"], site["sentry.service.server.keytab"] = addService(t, kdc, "sentry")
	}
	process := launcher{
		class: "SentryLauncher", source: sentryLauncherSource, jars: artifacts(sentryArtifacts...), args: []string{"--conffile", "sentry-site.xml"}, kdc: kdc,
		files: map[string]string{"users.ini": "[users]\n" + SentryAdmin + " = admins\nann = analysts\n", "sentry-site.xml": SiteXML(site)},
	}.start(t)
	if err := process.WaitReady(t.Context(), Listening(LoopbackAddr(port))); err != nil {
		t.Fatal(err)
	}
	return "thrift://" + LoopbackAddr(port)
}
