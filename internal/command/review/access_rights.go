package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
)

// right is one thing that one principal may do, or, if it restricts, one limit on that.
type right struct {
	server, who, what string
	restricts         bool
	// reads has a pattern for the columns that the right lets one read, as in "shop.orders.*". It is empty for other rights.
	reads string
}

type rights map[right]bool

// columnPattern matches each column of the names, which may be patterns too. No names at all stand for any.
func columnPattern(databases, tables, columns []string) string {
	patterns := []string{""}
	for _, names := range [][]string{databases, tables, columns} {
		var longer []string
		for name := range strings.SplitSeq(cmp.Or(strings.Join(names, "|"), "*"), "|") {
			longer = append(longer, attrs.Convert(patterns, func(start string) string { return strings.TrimPrefix(start+"."+name, ".") })...)
		}
		patterns = longer
	}
	return strings.Join(patterns, "|")
}

func allowsReading(privilege string) bool {
	return slices.Contains([]string{"select", "all", "*"}, strings.ToLower(privilege))
}

// membership starts the right of being in a role. The role follows as a principal.
const membership = "membership of "

// rule is a resource's values at one time, or those of one of its blocks.
type rule struct {
	resource *planfile.Resource
	values   attrs.Object
	into     rights
}

func (r rule) collect() {
	if r.values == nil {
		return
	}
	collect := collectors[r.resource.Kind]
	if collect == nil {
		return
	}
	r.values = maps.Clone(r.values)
	for attribute := range r.values {
		if r.resource.Sensitive(attribute) {
			r.values[attribute] = withheld(r.values[attribute])
		}
	}
	collect(r)
}

func withheld(value any) any {
	switch value := value.(type) {
	case string:
		return planfile.Withheld
	case []any:
		return attrs.Convert(value, withheld)
	case attrs.Object:
		hidden := attrs.Object{}
		for key, inner := range value {
			hidden[key] = withheld(inner)
		}
		return hidden
	}
	return value
}

var collectors = map[string]func(rule){
	"grant":         func(r rule) { r.grant(r.object()) },
	"object_grants": rule.grantBlocks,
	"database_grants": func(r rule) {
		r.grant(strings.ToLower(r.text("database") + "." + cmp.Or(r.text("pattern"), "*")))
	},
	"role_member": func(r rule) {
		r.add(r.principal(), membership+"role "+strings.ToLower(r.text("role")))
		if r.values["with_admin_option"] == true {
			r.add(r.principal(), "the admin option of role "+strings.ToLower(r.text("role")))
		}
	},
	"sentry_role":   rule.sentryRole,
	"ranger_role":   rule.rangerRole,
	"ranger_policy": rule.rangerPolicy,
	"path_acl":      rule.pathACL,
}

func (r rule) add(who, what string) { r.put(right{who: who, what: what}) }

func (r rule) put(held right) {
	held.server = r.resource.Server
	r.into[held] = true
}

// text shows a value that is not known as such.
func (r rule) text(attribute string) string { return shown(r.values[attribute]) }

func shown(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return source.Render(value)
}

func (r rule) texts(attribute string) []string {
	if r.values[attribute] == attrs.Unknown {
		return []string{r.text(attribute)}
	}
	elements, _ := r.values[attribute].([]any)
	return attrs.Convert(elements, shown)
}

func (r rule) blocks(name string) []rule {
	elements, isList := r.values[name].([]any)
	if !isList && r.values[name] != nil {
		elements = []any{r.values[name]}
	}
	return attrs.Convert(elements, func(element any) rule {
		values, _ := element.(attrs.Object)
		return rule{r.resource, values, r.into}
	})
}

func (r rule) principal() string {
	kind, name := strings.ToLower(r.text("principal_type")), r.text("principal")
	if kind == "role" {
		name = strings.ToLower(name)
	}
	return kind + " " + name
}

func (r rule) object() string {
	return strings.ToLower(strings.Trim(r.text("database")+"."+r.text("table"), "."))
}

// What a grant and a Sentry privilege are on if they name no database.
const (
	everything  = "everything"
	wholeServer = "the server"
)

// privileges adds each privilege on the object, or on each of the rule's columns.
func (r rule) privileges(who, attribute, object string) {
	objects := attrs.Convert(r.texts("columns"), func(column string) string { return object + "." + strings.ToLower(column) })
	if len(objects) == 0 {
		objects = []string{object}
	}
	for _, privilege := range r.texts(attribute) {
		for _, on := range objects {
			held := right{who: who, what: strings.ToUpper(privilege) + " on " + on}
			if database, table, _ := strings.Cut(object, "."); allowsReading(privilege) && on == object {
				held.reads = columnPattern([]string{database}, []string{table}, nil)
			}
			if allowsReading(privilege) && (on == everything || on == wholeServer) {
				held.reads = "*"
			}
			r.put(held)
			if r.values["with_grant_option"] == true {
				r.add(who, "the right to grant "+strings.ToUpper(privilege)+" on "+on)
			}
		}
	}
}

func (r rule) grant(object string) {
	r.privileges(r.principal(), "privileges", cmp.Or(object, everything))
}

func (r rule) grantBlocks() {
	for _, block := range r.blocks("grant") {
		object := strings.Trim(r.object()+"."+block.object(), ".")
		block.grant(object)
	}
	if r.resource.Action == planfile.Create {
		r.put(revocation(r.resource.Server, r.object()))
	}
}

// revocation is what a new metastore_object_grants does to the grants that it does not list.
func revocation(server, object string) right {
	return right{server: server, who: "everyone else", what: "the revoking of any other grants on " + object, restricts: true}
}

func (r rule) sentryRole() {
	role := "Sentry role " + strings.ToLower(r.text("name"))
	for _, group := range r.texts("groups") {
		r.add("group "+group, membership+role)
	}
	for _, block := range r.blocks("privilege") {
		block.privileges(role, "actions", cmp.Or(block.text("uri"), block.object(), wholeServer))
	}
}

// rangerPrincipals reads users, groups and roles, each with the prefix before its attribute's name.
func (r rule) rangerPrincipals(prefix string) []string {
	var all []string
	for attribute, kind := range map[string]string{"users": "user ", "groups": "group ", "roles": "Ranger role "} {
		for _, name := range r.texts(prefix + attribute) {
			all = append(all, kind+name)
		}
	}
	return all
}

func (r rule) rangerRole() {
	role := "Ranger role " + r.text("name")
	for _, who := range slices.Concat(r.rangerPrincipals(""), r.rangerPrincipals("admin_")) {
		r.add(who, membership+role)
	}
	for _, who := range r.rangerPrincipals("admin_") {
		r.add(who, "the admin option of "+role)
	}
}

// rangerRules has how each kind of block is worded, and whether it restricts.
var rangerRules = []struct {
	block, words string
	restricts    bool
}{
	{"allow", "", false},
	{"allow_exception", "an exception to allowing ", true},
	{"deny", "a denial of ", true},
	{"deny_exception", "an exception to denying ", false},
	{"mask", "the mask ", true},
	{"row_filter", "the row filter ", true},
}

func (r rule) rangerPolicy() {
	if r.values["enabled"] == false {
		return
	}
	covered := attrs.Convert(r.blocks("resource"), func(block rule) string {
		return strings.Join(source.RenderMembers(withoutEmpty(block.values), false), ", ")
	})
	on := fmt.Sprintf(" on %s in Ranger's %s", strings.Join(covered, " and "), r.text("service"))
	if r.values["deny_all_else"] == true {
		r.put(right{who: "everyone else", what: "a denial of everything" + on, restricts: true})
	}
	var reads []string
	for _, block := range r.blocks("resource") {
		if len(block.texts("tables")) > 0 {
			reads = append(reads, columnPattern(block.texts("databases"), block.texts("tables"), block.texts("columns")))
		}
	}
	for _, kind := range rangerRules {
		for _, block := range r.blocks(kind.block) {
			whats := block.texts("permissions")
			if block.values["delegate_admin"] == true {
				whats = append(whats, "administration")
			}
			if len(whats) == 0 {
				whats = []string{strings.TrimSpace(block.text("type") + block.text("filter") + " " + block.text("expression"))}
			}
			condition := ""
			if !isEmpty(block.values["conditions"]) {
				condition = " if " + block.text("conditions")
			}
			for _, who := range block.rangerPrincipals("") {
				for _, what := range whats {
					held := right{who: who, what: kind.words + what + on + condition, restricts: kind.restricts && what != "MASK_NONE"}
					if kind.block == "allow" && allowsReading(what) {
						held.reads = strings.Join(reads, "|")
					}
					r.put(held)
				}
			}
		}
	}
}

func withoutEmpty(values attrs.Object) attrs.Object {
	kept := maps.Clone(values)
	maps.DeleteFunc(kept, func(_ string, value any) bool { return isEmpty(value) })
	return kept
}

var permissionNames = map[rune]string{'r': "read", 'w': "write", 'x': "execute"}

func (r rule) pathACL() {
	path := r.text("path")
	for attribute, on := range map[string]string{"acl": " on " + path, "default_acl": " on what is created in " + path} {
		for _, entry := range r.texts(attribute) {
			parts := strings.Split(entry, ":")
			if len(parts) != 3 {
				r.add(entry, "an ACL entry"+on)
				continue
			}
			for _, letter := range strings.ReplaceAll(strings.ToLower(parts[2]), "-", "") {
				r.add(strings.TrimSpace(parts[0]+" "+parts[1]), permissionNames[letter]+on)
			}
		}
	}
	mode := r.text("mode")
	if len(mode) < 3 || strings.Trim(mode, "01234567") != "" {
		return
	}
	for i, who := range []string{"user " + cmp.Or(r.text("owner"), "(the owner)"),
		"group " + cmp.Or(r.text("group"), "(the owning one)"), "everyone else"} {
		for bit, letter := range "xwr" {
			if (mode[len(mode)-3+i]-'0')>>bit&1 == 1 {
				r.add(who, permissionNames[letter]+" on "+path)
			}
		}
	}
}
