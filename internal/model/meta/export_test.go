package meta

import "slices"

// EngineProperties lists the keys that IsEngineProperty knows.
func EngineProperties() []string { return slices.Concat(engineProperties, engineDefaultProperties) }
