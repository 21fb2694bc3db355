package connection

import "reflect"

// ResolveSecond is Resolve for the second side of a command, whose first side has the given unresolved settings.
//
// Settings that name a server stand alone, and read METASTORE_TO_X in the place of each METASTORE_X, so that one server's
// login is never sent to another. Those that name none, such as only a catalog, are changes to the first side's.
func (s Settings) ResolveSecond(first Settings) (Settings, error) {
	own := s
	own.second = true
	if err := own.fillFromEnvironment(); err != nil {
		return s, err
	}
	if own.NamesServer() {
		return own.Resolve()
	}
	inherited := first.options()
	for i, o := range own.options() {
		if !isUnset(o.target) {
			copyOption(inherited[i].target, o.target)
		}
	}
	return first.Resolve()
}

// NamesServer reports whether the settings say which catalog to reach.
func (s Settings) NamesServer() bool {
	return len(s.URIs) > 0 || s.HiveSite != "" || s.UsesGlue() || s.UsesIcebergREST()
}

func copyOption(to, from any) { reflect.ValueOf(to).Elem().Set(reflect.ValueOf(from).Elem()) }
