package rangertest

import (
	"net/http"
	"slices"
)

func (a *standIn) searchRoles(r *http.Request, _ Object) (any, *failure) {
	name := r.FormValue("roleName")
	return page(r, copies(a.roles, func(role Object) bool { return name == "" || role["name"] == name })), nil
}

func (a *standIn) createRole(r *http.Request, role Object) (any, *failure) {
	if a.principals["roles/"+word(role["name"])] {
		return nil, invalid(4005, "name", "Another RangerRole already exists for this name: Role =[%s]]", role["name"])
	}
	a.lastID++
	return a.storeRole(r, a.lastID, role)
}

func (a *standIn) updateRole(r *http.Request, role Object) (any, *failure) {
	stored := a.roles[pathID(r)]
	if stored == nil {
		return nil, notFound()
	}
	if name := word(stored["name"]); name != role["name"] && a.referrer(name) != "" {
		return nil, fail("Rolename for '%s' can not be updated as it is referenced in one or more %s", name, a.referrer(name))
	}
	return a.storeRole(r, pathID(r), role)
}

func (a *standIn) deleteRole(r *http.Request, _ Object) (any, *failure) {
	stored := a.roles[pathID(r)]
	if stored == nil {
		return nil, notFound()
	}
	name := word(stored["name"])
	if referrer := a.referrer(name); referrer != "" {
		return nil, fail("Role '%s' can not be deleted as it is referenced in one or more %s", name, referrer)
	}
	delete(a.roles, pathID(r))
	delete(a.principals, "roles/"+name)
	return nil, nil
}

func (a *standIn) storeRole(r *http.Request, id int64, role Object) (any, *failure) {
	create := r.FormValue("createNonExistUserGroup") == "true"
	for kind, label := range map[string]string{"users": "user", "groups": "Group", "roles": "Role"} {
		for _, member := range elements[Object](role[kind]) {
			if !a.ensurePrincipal(kind, word(member["name"]), create) {
				return nil, fail("%s with name: %s does not exist ", label, member["name"])
			}
		}
	}
	dropEmpty(role)
	role["id"] = float64(id)
	delete(a.principals, "roles/"+word(a.roles[id]["name"]))
	a.roles[id], a.principals["roles/"+word(role["name"])] = role, true
	return role, nil
}

// ensurePrincipal reports whether a user, group or role exists, after creating it if asked to.
func (a *standIn) ensurePrincipal(kind, name string, create bool) bool {
	if create && !a.principals[kind+"/"+name] {
		a.principals[kind+"/"+name] = true
		if kind == "roles" {
			a.lastID++
			a.roles[a.lastID] = Object{"id": float64(a.lastID), "name": name}
		}
	}
	return a.principals[kind+"/"+name]
}

// referrer names the kind of object that refers to a role, or is empty.
func (a *standIn) referrer(name string) string {
	for _, p := range a.policies {
		if slices.Contains(policyPrincipals(p, "roles"), name) {
			return "policies"
		}
	}
	for _, role := range a.roles {
		if slices.ContainsFunc(elements[Object](role["roles"]), func(member Object) bool { return member["name"] == name }) {
			return "other roles"
		}
	}
	return ""
}
