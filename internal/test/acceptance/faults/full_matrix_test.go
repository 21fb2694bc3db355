//go:build faults

package faults_test

import (
	"flag"
	"testing"
	"time"

	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

var callTimeout = flag.Duration("call-timeout", 6*time.Second, "the provider's timeout in the full matrix; raise it on a busy machine")

func TestEveryFaultOnEveryCall(t *testing.T) {
	m := matrix{
		faults: []faultproxy.Fault{
			faultproxy.LoseRequest, faultproxy.LoseReply, faultproxy.CutRequest, faultproxy.CutReply,
			faultproxy.DelayRequest, faultproxy.DelayReply, faultproxy.Refuse,
		},
		picks: func(string) bool { return true }, timeout: *callTimeout, width: 8,
	}
	m.run(t, stories()...)
}
