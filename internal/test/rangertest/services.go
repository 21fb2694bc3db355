package rangertest

import (
	"embed"
	"encoding/json"
	"maps"
	"net/http"
)

// definitions has the levels, permissions and settings of three types of service, in the form that Ranger sends. The
// Hive one has the levels that Cloudera adds for storage handlers.
//
//go:embed definitions/*.json
var definitions embed.FS

const hiddenPassword = "*****"

func hiveConfigs() Object {
	return Object{"username": "hive", "password": "unused", "jdbc.driverClassName": "unused", "jdbc.url": "unused"}
}

// Definition returns the stand-in's definition of a type of service, or nil.
func Definition(serviceType string) json.RawMessage {
	content, _ := definitions.ReadFile("definitions/" + serviceType + ".json")
	return content
}

func getDefinition(r *http.Request, _ Object) (any, *failure) {
	if definition := Definition(r.PathValue("name")); definition != nil {
		return definition, nil
	}
	return nil, &failure{StatusCode: http.StatusNotFound, MsgDesc: "Not found"}
}

// Password returns what the stand-in has stored for a service.
func (a *Admin) Password(service string) string {
	a.standIn.mu.Lock()
	defer a.standIn.mu.Unlock()
	configs, _ := a.standIn.serviceNamed(service)["configs"].(Object)
	return word(configs["password"])
}

// ActAsRanger23 has the stand-in drop a policy's additional resources in silence.
func (a *Admin) ActAsRanger23() {
	a.standIn.mu.Lock()
	defer a.standIn.mu.Unlock()
	a.standIn.before24 = true
}

func (a *standIn) serviceNamed(name string) Object {
	for _, service := range a.services {
		if service["name"] == name {
			return service
		}
	}
	return nil
}

func (a *standIn) searchServices(r *http.Request, _ Object) (any, *failure) {
	name := r.FormValue("serviceName")
	services := copies(a.services, func(s Object) bool { return name == "" || s["name"] == name })
	for _, service := range services {
		if configs, _ := service["configs"].(Object); configs["password"] != nil {
			configs["password"] = hiddenPassword
		}
	}
	return page(r, services), nil
}

// createService adds one policy on everything, where Ranger adds one for each hierarchy.
func (a *standIn) createService(r *http.Request, service Object) (any, *failure) {
	if a.serviceNamed(word(service["name"])) != nil {
		return nil, invalid(1007, "name", "Duplicate service name: name=[%v]", service["name"])
	}
	definition, failed := checkService(service)
	if failed != nil {
		return nil, failed
	}
	a.lastID++
	service["id"], service["version"] = float64(a.lastID), 1.0
	dropEmpty(service)
	a.services[a.lastID] = service
	outermost := word(elements[Object](definition["resources"])[0]["name"])
	_, failed = a.createPolicy(r, Object{
		"service": service["name"], "name": "all - " + outermost, "resources": Object{outermost: Object{"values": []any{"*"}}},
	})
	return Object{"id": service["id"]}, failed
}

func checkService(service Object) (Object, *failure) {
	var definition Object
	if json.Unmarshal(Definition(word(service["type"])), &definition) != nil {
		return nil, invalid(1010, "type", "Service def not found: service-def-name=[%v]", service["type"])
	}
	configs, _ := service["configs"].(Object)
	for _, setting := range elements[Object](definition["configs"]) {
		if setting["mandatory"] == true && configs[word(setting["name"])] == nil {
			return nil, invalid(1011, "configuration", "Missing required configuration parameter(s): missing parameters=[%v]", setting["name"])
		}
	}
	return definition, nil
}

// updateService replaces all settings, but for a password that is sent back hidden.
func (a *standIn) updateService(r *http.Request, service Object) (any, *failure) {
	stored := a.services[pathID(r)]
	if stored == nil {
		return nil, notFound()
	}
	if _, failed := checkService(service); failed != nil {
		return nil, failed
	}
	if configs, _ := service["configs"].(Object); configs["password"] == hiddenPassword {
		configs["password"] = stored["configs"].(Object)["password"]
	}
	if service["tagService"] == nil {
		service["tagService"] = stored["tagService"]
	}
	service["version"] = number(stored["version"]) + 1
	dropEmpty(service)
	a.services[pathID(r)] = service
	return Object{"id": service["id"]}, nil
}

func (a *standIn) deleteService(r *http.Request, _ Object) (any, *failure) {
	stored := a.services[pathID(r)]
	if stored == nil {
		return nil, notFound()
	}
	maps.DeleteFunc(a.policies, func(_ int64, p Object) bool { return p["service"] == stored["name"] })
	delete(a.services, pathID(r))
	return nil, nil
}
