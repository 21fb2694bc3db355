package readers

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/access/rangermask"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// Ranger is one service of the type hive or trino.
type Ranger struct {
	rangermask.Service
	// Policies are those of all zones.
	Policies []ranger.Policy
	Roles    []ranger.Role
	// Catalogs are Trino's names for the metastore. Without any, each that the policies name is answered for.
	Catalogs []string
}

// Name is "Ranger" and the service's name.
func (r *Ranger) Name() string { return "Ranger " + r.Service.Name }

// Readers takes a rule with a condition or a schedule to hold where it allows, and not to hold where it denies or masks.
func (r *Ranger) Readers(_ context.Context, t Target) (readers []Reader, _ error) {
	for _, catalog := range r.catalogsOf(t) {
		q := r.question(t, catalog)
		found, err := q.search().run()
		if err != nil {
			return nil, err
		}
		readers = append(readers, found...)
	}
	return readers, nil
}

// catalogsOf takes a pattern for the name of a catalog, which it matches.
func (r *Ranger) catalogsOf(t Target) (catalogs []string) {
	if r.Type != ranger.TrinoType {
		return []string{""}
	}
	if len(r.Catalogs) > 0 {
		return r.Catalogs
	}
	for _, p := range r.Policies {
		for _, catalog := range append(p.Catalogs(), mask.AnyCatalog) {
			if p.CoversAnyone(r.Target(t.Place, catalog)) {
				catalogs = append(catalogs, catalog)
			}
		}
	}
	return access.FoldedSet(catalogs)
}

// question is about one column in one catalog.
type question struct {
	system string
	target ranger.Target
	owner  string
	// policies are those that cover the column for someone, in the engine's order.
	policies []*ranger.Policy
	// namesakes are the users for whom other policies cover it than for everyone, through {USER} in a resource.
	namesakes []meta.Principal
	members   map[string][]meta.Principal
	rolesOf   map[meta.Principal][]string
}

func (r *Ranger) question(t Target, catalog string) *question {
	q := &question{system: r.Name(), target: r.Target(t.Place, catalog), members: map[string][]meta.Principal{}, rolesOf: map[meta.Principal][]string{}}
	if catalog != "" {
		q.system += ", catalog " + catalog
	}
	// Hive's plugin tells Ranger the owner's name, whatever its type. Trino's tells none.
	if r.Type == ranger.HiveType {
		q.owner = t.Owner.Name
	}
	zone := ranger.ZoneOf(r.Zones, r.Service.Name, q.target)
	for i := range r.Policies {
		if p := &r.Policies[i]; p.Zone == zone && p.CoversAnyone(q.target) {
			q.policies, q.namesakes = append(q.policies, p), append(q.namesakes, principals(User, p.UsersInNames(q.target))...)
		}
	}
	ranger.InEngineOrder(q.policies)
	for _, role := range r.Roles {
		for kind, members := range map[string][]ranger.Member{User: role.Users, Group: role.Groups, Role: role.Roles} {
			for _, m := range members {
				p := meta.Principal{Type: kind, Name: m.Name}
				q.members[role.Name], q.rolesOf[p] = append(q.members[role.Name], p), append(q.rolesOf[p], role.Name)
			}
		}
		slices.SortFunc(q.members[role.Name], comparePrincipals)
	}
	return q
}

func principals(kind string, names []string) (list []meta.Principal) {
	for _, name := range names {
		list = append(list, meta.Principal{Type: kind, Name: name})
	}
	return list
}

func isEveryone(p meta.Principal) bool {
	return p == meta.Principal{Type: Group, Name: ranger.Public} || p == meta.Principal{Type: User, Name: ranger.CurrentUser}
}

// namedBy lists the principals of the rules that are about reading, but for those that stand for everyone.
func (q *question) namedBy(rules ...ranger.Rule) (named []meta.Principal) {
	for _, rule := range rules {
		for _, p := range slices.Concat(principals(User, rule.Users), principals(Group, rule.Groups), principals(Role, rule.Roles)) {
			if p.Type == User && p.Name == ranger.Owner {
				p.Name = q.owner
			}
			if rule.IsOnSelect() && p.Name != "" && !isEveryone(p) {
				named = append(named, p)
			}
		}
	}
	return named
}

func (q *question) holders(p meta.Principal) []member {
	holders, _ := memberships(func(role string) ([]meta.Principal, error) { return q.members[role], nil }).holders(p)
	return slices.DeleteFunc(holders, func(m member) bool { return isEveryone(m.Principal) })
}

// exempt lists the principals that some mask exempts.
func (q *question) exempt() (named []meta.Principal) {
	for _, p := range q.policies {
		for _, rule := range p.Masks {
			if strings.EqualFold(rule.Mask.Type, ranger.NoMask) {
				named = append(named, q.namedBy(rule)...)
			}
		}
	}
	return named
}

func (q *question) search() search {
	s := search{judge: q.judge, obstacles: q.namesakes}
	excepted := q.exempt()
	for _, p := range q.policies {
		for _, allowed := range q.namedBy(p.Allow...) {
			s.named = append(s.named, Who{allowed})
			for _, holder := range q.holders(allowed)[1:] {
				s.members = append(s.members, Who{holder.Principal})
			}
		}
		excepted = append(excepted, q.namedBy(p.DenyExceptions...)...)
		for _, limited := range q.namedBy(slices.Concat(p.Deny, p.AllowExceptions, p.Masks)...) {
			for _, holder := range q.holders(limited) {
				s.obstacles = append(s.obstacles, holder.Principal)
			}
		}
	}
	for _, p := range excepted {
		for _, holder := range q.holders(p) {
			s.others = append(s.others, Who{holder.Principal})
		}
	}
	return s
}

func (q *question) subject(who Who) ranger.Subject {
	s := ranger.Subject{User: who.UserName(), Groups: who.Named(Group), Roles: who.Named(Role)}
	s.IsOwner = s.User != "" && s.User == q.owner
	for queue := append(slices.Clone(who), meta.Principal{Type: Group, Name: ranger.Public}); len(queue) > 0; queue = queue[1:] {
		for _, role := range q.rolesOf[queue[0]] {
			if !slices.Contains(s.Roles, role) {
				s.Roles, queue = append(s.Roles, role), append(queue, meta.Principal{Type: Role, Name: role})
			}
		}
	}
	return s
}

func (q *question) judge(who Who) (o outcome) {
	d := ranger.Decide(q.policies, q.target, q.subject(who))
	if o.allowed = d.Allowed; !d.Allowed {
		if o.helpers = q.namesakes; d.Policy != nil {
			o.helpers = slices.Concat(o.helpers, q.namedBy(d.Policy.DenyExceptions...))
		}
		if d.Policy != nil && d.Policy.DenyAllElse {
			o.helpers = slices.Concat(o.helpers, q.namedBy(d.Policy.Allow...))
		}
		return o
	}
	o.System, o.Rule, o.Roles, o.RowFilter = q.system, "the policy "+strconv.Quote(d.Policy.Name), q.rolesTo(who, d.Rule), d.RowFilter
	o.IsConditional = slices.ContainsFunc(q.policies, func(p *ranger.Policy) bool {
		hasCondition := slices.ContainsFunc(p.Rules(), func(rule ranger.Rule) bool { return len(rule.Conditions) > 0 })
		return (p.IsLimited() || hasCondition) && (p == d.Policy || p.Restricts())
	})
	if d.IsMasked() {
		o.Mask, o.helpers = strings.ToUpper(d.Mask.Type), slices.Concat(q.namesakes, q.exempt())
	}
	return o
}

// rolesTo is empty if the rule names the reader, or everyone.
func (q *question) rolesTo(who Who, rule ranger.Rule) (shortest []string) {
	if slices.Contains(rule.Groups, ranger.Public) || slices.Contains(rule.Users, ranger.CurrentUser) {
		return nil
	}
	for _, named := range q.namedBy(rule) {
		for _, holder := range q.holders(named) {
			if isReader := slices.Contains(who, holder.Principal); isReader && holder.roles == nil {
				return nil
			} else if isReader && (shortest == nil || len(holder.roles) < len(shortest)) {
				shortest = holder.roles
			}
		}
	}
	return shortest
}
