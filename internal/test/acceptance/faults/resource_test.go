package faults_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-metastore/internal/provider"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func newProvider() tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(provider.New("test")())()
}

var schemas = sync.OnceValues(func() (*tfprotov6.GetProviderSchemaResponse, error) {
	return newProvider().GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
})

// managed is one resource and its state. It speaks the plugin protocol in Terraform's place, whose start would cost a
// hundred times the calls under test. Every operation has a new provider, and so a cold cache.
type managed struct {
	*Lake
	t        *testing.T
	typeName string
	schema   *tfprotov6.Schema
	// proxy carries the applies, with settings. Plans go through calm, with the default settings.
	proxy, calm *faultproxy.Proxy
	settings    string

	state   tftypes.Value
	private []byte
}

// manage writes as the user who is named like the lake's database.
func manage(t *testing.T, lake *Lake, kind, settings string) *managed {
	t.Helper()
	all, err := schemas()
	lake.Must(err)
	m := &managed{
		Lake: lake, t: t, typeName: "metastore_" + kind, schema: all.ResourceSchemas["metastore_"+kind], settings: settings,
		proxy: faultproxy.Start(t, lake.Server.Addr), calm: faultproxy.Start(t, lake.Server.Addr),
	}
	m.state = m.parse(m.schema, "")
	return m
}

// parse reads the inside of an HCL object. No text at all is null.
func (m *managed) parse(schema *tfprotov6.Schema, attributes string) tftypes.Value {
	if attributes == "" {
		return tftypes.NewValue(schema.ValueType(), nil)
	}
	expression, problems := hclsyntax.ParseExpression([]byte("{\n"+m.Expand(attributes)+"\n}"), "test", hcl.InitialPos)
	object, more := expression.Value(nil)
	if problems = append(problems, more...); problems.HasErrors() {
		m.t.Fatal(problems)
	}
	text, err := ctyjson.Marshal(object, object.Type())
	m.Must(err)
	return m.decode(schema, &tfprotov6.DynamicValue{JSON: text})
}

func (m *managed) decode(schema *tfprotov6.Schema, encoded *tfprotov6.DynamicValue) tftypes.Value {
	value, err := encoded.Unmarshal(schema.ValueType())
	m.Must(err)
	return value
}

func (m *managed) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	m.Must(err)
	return &encoded
}

// outcome is the text of an operation's diagnostics.
type outcome struct{ errors, warnings string }

func outcomeOf(diagnostics []*tfprotov6.Diagnostic) (o outcome) {
	for _, d := range diagnostics {
		if text := d.Summary + ": " + d.Detail + "\n"; d.Severity == tfprotov6.DiagnosticSeverityError {
			o.errors += text
		} else {
			o.warnings += text
		}
	}
	return o
}

func (m *managed) succeeded(o outcome) {
	m.t.Helper()
	if o.errors != "" {
		m.t.Fatal(o.errors)
	}
}

func (m *managed) provider(through *faultproxy.Proxy, settings string) tfprotov6.ProviderServer {
	all, _ := schemas()
	server := newProvider()
	config := m.parse(all.Provider, fmt.Sprintf("uris = [%q]\nuser = \"$db\"\n%s", through.URI, settings))
	response, err := server.ConfigureProvider(m.t.Context(), &tfprotov6.ConfigureProviderRequest{Config: m.encode(config)})
	m.Must(err)
	m.succeeded(outcomeOf(response.Diagnostics))
	return server
}

// plan refreshes the state, and plans the configuration. An empty one is a destroy.
func (m *managed) plan(attributes string) *tfprotov6.ApplyResourceChangeRequest {
	m.t.Helper()
	server, config := m.provider(m.calm, ""), m.parse(m.schema, attributes)
	if !m.state.IsNull() {
		read, err := server.ReadResource(m.t.Context(), &tfprotov6.ReadResourceRequest{TypeName: m.typeName, CurrentState: m.encode(m.state), Private: m.private})
		m.Must(err)
		m.succeeded(outcomeOf(read.Diagnostics))
		m.state, m.private = m.decode(m.schema, read.NewState), read.Private
	}
	request := &tfprotov6.ApplyResourceChangeRequest{
		TypeName: m.typeName, PriorState: m.encode(m.state), Config: m.encode(config), PlannedState: m.encode(config),
	}
	if m.state.IsNull() && config.IsNull() {
		return request
	}
	planned, err := server.PlanResourceChange(m.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: m.typeName, PriorState: request.PriorState, Config: request.Config, ProposedNewState: m.encode(m.proposed(config)), PriorPrivate: m.private,
	})
	m.Must(err)
	m.succeeded(outcomeOf(planned.Diagnostics))
	if len(planned.RequiresReplace) > 0 && !m.state.IsNull() {
		m.t.Fatalf("%v force a replacement", planned.RequiresReplace)
	}
	request.PlannedState, request.PlannedPrivate = planned.PlannedState, planned.PlannedPrivate
	return request
}

// proposed is the configuration, with the state's value for each computed attribute that it leaves out.
func (m *managed) proposed(config tftypes.Value) tftypes.Value {
	if config.IsNull() || m.state.IsNull() {
		return config
	}
	var values, prior map[string]tftypes.Value
	m.Must(config.Copy().As(&values))
	m.Must(m.state.As(&prior))
	for _, attribute := range m.schema.Block.Attributes {
		if attribute.Computed && values[attribute.Name].IsNull() {
			values[attribute.Name] = prior[attribute.Name]
		}
	}
	return tftypes.NewValue(config.Type(), values)
}

func (m *managed) isEmpty(plan *tfprotov6.ApplyResourceChangeRequest) bool {
	return m.decode(m.schema, plan.PlannedState).Equal(m.state)
}

// apply carries out a plan while the proxy follows the rule. To end ctx is to interrupt it.
func (m *managed) apply(ctx context.Context, plan *tfprotov6.ApplyResourceChangeRequest, rule faultproxy.Rule) outcome {
	m.proxy.Reset(rule)
	defer m.proxy.Drain()
	return m.applyThrough(ctx, m.provider(m.proxy, m.settings), plan)
}

func (m *managed) applyThrough(ctx context.Context, server tfprotov6.ProviderServer, plan *tfprotov6.ApplyResourceChangeRequest) outcome {
	response, err := server.ApplyResourceChange(ctx, plan)
	m.Must(err)
	// Terraform keeps the prior state when a failed call returns none.
	result := outcomeOf(response.Diagnostics)
	if state := m.decode(m.schema, response.NewState); result.errors == "" || !state.IsNull() {
		m.state, m.private = state, response.Private
	}
	return result
}

// converge applies the configuration without faults, after which its plan must be empty.
func (m *managed) converge(attributes string) {
	m.t.Helper()
	if plan := m.plan(attributes); !m.isEmpty(plan) {
		m.succeeded(m.applyThrough(m.t.Context(), m.provider(m.calm, ""), plan))
		Equal(m.t, "whether the plan after an apply is empty", m.isEmpty(m.plan(attributes)), true)
	}
}

// writes lists the calls of the last apply that change the catalog.
func (m *managed) writes() (methods []string) {
	for _, method := range m.proxy.Methods() {
		if isWrite(method) {
			methods = append(methods, method)
		}
	}
	return methods
}

func isWrite(method string) bool {
	verb, _, _ := strings.Cut(method, "_")
	return verb == "create" || verb == "alter" || verb == "drop" || verb == "add" || verb == "grant"
}
