// Package meta holds the catalog's objects as plain values, and the declarations made about them.
//
// An object (Database, Table, View, Function) is what a server has. A spec is what a user declares about one: a nil
// member is not declared, and is left as the server has it. A spec breaks down into named fields, and an Edit lists the
// fields that differ between two specs. Plans, conflict checks, patches and read-backs all work on those fields.
package meta
