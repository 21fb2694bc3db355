package meta

// Extras are the parts of a stored table or partition that cannot be declared. A backend writes them only for an object
// without an Origin, which is how a copy carries them to another server. They are never changed in place.
type Extras struct {
	Retention         int32
	Compressed        bool
	InSubfolders      bool
	SerdeName         string
	StorageProperties map[string]string

	// The rest is only in Glue.

	Description         string
	AdditionalLocations []string
	// ColumnProperties are by the column's name in lower case.
	ColumnProperties map[string]map[string]string
	// RegistrySchema marks a table whose columns come from a schema registry.
	RegistrySchema bool
	// MultiDialect marks a view that Glue defines itself, with a query for each engine.
	MultiDialect bool
	// Link marks a resource link, which stands for a table in another database or account.
	Link bool

	// IcebergFields, if set, says that a commit gives the table these columns, in the order of Columns.
	IcebergFields []IcebergField
}

// IcebergField is what a catalog may note about a top-level column of an Iceberg table.
type IcebergField struct {
	ID       int
	Required bool
	// Uncommented marks a column whose comment the commit removes.
	Uncommented bool
}
