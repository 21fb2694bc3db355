// Package testenv downloads, starts and stops the real servers and programs that the tests and the demo run against.
//
// It needs micromamba and a Unix system. Downloads are kept under [os.UserCacheDir]. Every server listens on loopback
// only and dies with the process that started it.
//
// These environment variables steer it:
//
//	METASTORE_TEST_LINE          the metastore line: 4.0 (the default), 3.1 or 2.3
//	METASTORE_TEST_CLI           terraform (the default) or tofu
//	METASTORE_TEST_SERVER_<line> a running metastore to attach to, as "testenv serve" prints it
package testenv
