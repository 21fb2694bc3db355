package delta

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/syntax/hivetype"
	"terraform-provider-metastore/internal/syntax/lex"
	"terraform-provider-metastore/internal/syntax/query"
)

// checkNotNamed refuses to change a field that a stored expression reads, since every write would then fail or give other values.
func (e *evolution) checkNotNamed(old *placed, change string) {
	for _, key := range slices.Sorted(maps.Keys(e.after.Properties)) {
		if sql := e.after.Properties[key]; isConstraint(key) && sql == e.before.Properties[key] && mayRead(sql, old.Path) {
			e.impossible("columns", "Column %s cannot be %s while the CHECK constraint %s reads it. Drop the property %s, in this change or before.",
				old.Path, change, key[len(constraintPrefix):], key)
		}
	}
	for _, field := range e.now.All {
		if mayRead(member[string](field.Details.metadata, keyGenerated), old.Path) {
			e.impossible("columns", "Column %s cannot be %s, since column %s is generated from it.", old.Path, change, field.Path)
		}
		var invariant struct{ Expression struct{ Expression string } }
		_ = json.Unmarshal([]byte(member[string](field.Details.metadata, keyInvariant)), &invariant)
		if mayRead(invariant.Expression.Expression, old.Path) {
			e.impossible("columns", "Column %s cannot be %s, since an invariant of column %s reads it.", old.Path, change, field.Path)
		}
	}
}

// mayRead reports an expression that names the field, a part of it or a column around it. It goes by names alone, so that it
// works for any SQL that an engine has stored.
func mayRead(sql string, field fieldtree.Path) bool {
	tokens := lex.Tokens(sql)
	isName := func(i int) bool {
		return i < len(tokens) && (tokens[i].Kind == lex.Word || tokens[i].Kind == lex.QuotedName)
	}
	is := func(i int, symbol string) bool { return i < len(tokens) && tokens[i].Text == symbol }
	// Spark reads a field of all of an array's elements as "items.price".
	throughArrays := slices.DeleteFunc(slices.Clone(field), func(name string) bool { return name == "element" })
	for i := 0; i < len(tokens); i++ {
		if !isName(i) {
			continue
		}
		named := fieldtree.Path{lex.HiveRules.Value(tokens[i])}
		for ; is(i+1, ".") && isName(i+2); i += 2 {
			named = append(named, lex.HiveRules.Value(tokens[i+2]))
		}
		// A function's name and the type of a literal, as in DATE '2026-01-01', are no columns.
		isOther := is(i+1, "(") || i+1 < len(tokens) && tokens[i+1].Kind == lex.String
		// A map's key is any name after the dot.
		intoMap := len(field) > 1 && strings.EqualFold(named[0], field[0]) && slices.Contains(field[1:], "value")
		if !isOther && (intoMap || leadsTo(named, field) || leadsTo(field, named) || len(throughArrays) > 0 && leadsTo(throughArrays, named)) {
			return true
		}
	}
	return false
}

// checkExpressions refuses a new constraint or default that Spark could not evaluate, since that would fail every write. The
// messages do not repeat an expression, which may be sensitive.
func (e *evolution) checkExpressions() {
	for _, key := range slices.Sorted(maps.Keys(e.after.Properties)) {
		sql := e.after.Properties[key]
		if was, had := e.before.Properties[key]; !isConstraint(key) || had && was == sql {
			continue
		}
		switch result, err := typeOfExpression(sql, e.after.Columns); {
		case err != nil:
			e.impossible("properties", "The CHECK constraint %s would fail every write: %v.", key[len(constraintPrefix):], err)
		case result.Name != "" && result.Name != "boolean":
			e.impossible("properties", "The CHECK constraint %s must be true or false, and is of type %s.", key[len(constraintPrefix):], result)
		}
	}
	for _, field := range e.now.All {
		sql := defaultOf(*field.Column)
		if old := e.old.ByID[field.ID]; sql == "" || old != nil && defaultOf(*old.Column) == sql {
			continue
		}
		switch result, err := typeOfExpression(sql, nil); {
		case err != nil:
			e.impossible("columns", "The default of column %s is not a value in Spark's SQL, in which a text has quotes: %v.", field.Path, err)
		case field.Type == hivetype.Variant || field.Details.metadata.has(keyGenerated) || field.Details.metadata.has(keyIdentity):
			e.impossible("columns", "Column %s is a variant or is generated, so it cannot have a default.", field.Path)
		case result.Name != "" && !isAssignable(result, sparkTypeOf(*field.Column)):
			e.impossible("columns", "The default of column %s is of type %s, which Spark does not store as %s.", field.Path, result, field.TypeText())
		}
	}
}

// isAssignable has the kinds of value that Spark stores in a column. A text may spell any value.
func isAssignable(value, column hivetype.Type) bool {
	kind := func(t hivetype.Type) string {
		switch t.Name {
		case "tinyint", "smallint", "int", "bigint", "float", "double", "decimal":
			return "number"
		case "date", "timestamp", hivetype.TimestampNTZ, hivetype.ZonedTimestamp:
			return "time"
		case "char", "varchar":
			return "string"
		}
		return t.Name
	}
	return kind(value) == kind(column) || value.Name == "void" || kind(column) == "string" || kind(value) == "string" && kind(column) == "time"
}

// typeOfExpression resolves an expression against the columns of one row. The type has no name if it is not known.
func typeOfExpression(sql string, columns []Column) (hivetype.Type, error) {
	depth := 0
	for _, token := range lex.Tokens(sql) {
		if depth += map[string]int{"(": 1, ")": -1}[token.Text]; depth < 0 || depth == 0 && token.Text == "," {
			return hivetype.Type{}, errors.New("it is not one expression")
		}
		if token.Kind == lex.Word && strings.EqualFold(token.Text, "select") {
			return hivetype.Type{}, errors.New("it has a subquery")
		}
	}
	parsed, err := query.Parse("SELECT ("+sql+"\n) FROM this_table", query.Spark)
	if fault, isSyntax := errors.AsType[*query.Error](err); isSyntax {
		err = errors.New(fault.Reason)
	}
	if err != nil {
		return hivetype.Type{}, err
	}
	// A table without columns would count as one whose columns are not known.
	row := append(attrs.Convert(columns, func(c Column) query.Column { return query.Column{Name: c.Name, Type: sparkTypeOf(c)} }), query.Column{Name: " "})
	result, err := parsed.Analyse("", func(query.TableName) query.Table { return query.Table{Columns: row} })
	switch {
	case err != nil:
		return hivetype.Type{}, err
	case len(result.Problems) > 0:
		return hivetype.Type{}, errors.New(strings.TrimSuffix(result.Problems[0], "."))
	case len(result.Columns) != 1:
		return hivetype.Type{}, errors.New("it is not one expression")
	}
	return result.Columns[0].Type, nil
}
