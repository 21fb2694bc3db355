package ddl

import (
	"slices"

	"terraform-provider-metastore/internal/model/meta"
)

// afterDefault holds the words that end a DEFAULT's expression.
var afterDefault = []string{
	"COMMENT", "CONSTRAINT", "NOT NULL", "NOT ENFORCED", "PRIMARY KEY", "UNIQUE", "CHECK", "REFERENCES",
	"ENABLE", "DISABLE", "ENFORCED", "VALIDATE", "NOVALIDATE", "RELY", "NORELY",
}

// tableConstraint reads an entry of the column list that is a constraint, if one is next.
func (p *parser) tableConstraint() bool {
	if !p.sees("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK") || !p.columnless() {
		return false
	}
	start := p.next()
	c := meta.ConstraintSpec{Name: p.constraintName()}
	switch {
	case p.accept("PRIMARY KEY"):
		c.Type, c.Columns = meta.PrimaryKey, p.names()
	case p.accept("UNIQUE"):
		c.Type, c.Columns = meta.Unique, p.names()
	case p.accept("FOREIGN KEY"):
		c.Columns = p.names()
		p.expect("REFERENCES")
		p.references(&c)
	case p.accept("CHECK"):
		p.condition(&c)
	default:
		p.expected("PRIMARY KEY, FOREIGN KEY, UNIQUE or CHECK")
	}
	p.finishConstraint(start, c)
	return true
}

// columnConstraint reads a constraint that follows a column's type, if one is next.
func (p *parser) columnConstraint(column string) bool {
	start := p.next()
	c := meta.ConstraintSpec{Name: p.constraintName(), Columns: []string{column}}
	switch {
	case p.accept("NOT NULL"):
		c.Type = meta.NotNull
	case p.accept("PRIMARY KEY"):
		c.Type = meta.PrimaryKey
	case p.accept("UNIQUE"):
		c.Type = meta.Unique
	case p.accept("DEFAULT"):
		c.Type, c.Expression = meta.Default, p.expression(afterDefault...)
	case p.accept("REFERENCES"):
		p.references(&c)
	case p.accept("CHECK"):
		p.condition(&c)
	case c.Name != nil:
		p.expected("NOT NULL, DEFAULT, CHECK, PRIMARY KEY, UNIQUE or REFERENCES")
	case p.sees("GENERATED"):
		p.fail(start, "the metastore has no generated columns")
	default:
		return p.accept("NULL")
	}
	p.finishConstraint(start, c)
	return true
}

// addedConstraint reads what follows ALTER TABLE and its name, if that adds a constraint.
func (p *parser) addedConstraint() bool {
	if p.accept("ADD") {
		return p.tableConstraint()
	}
	if !p.accept("CHANGE COLUMN") {
		return false
	}
	column := p.name("a column name")
	if p.name("a column name") != column {
		return false
	}
	changed, _ := p.columnType(column)
	for _, c := range slices.Concat(p.Spec.Columns, p.Spec.PartitionKeys) {
		if c.Name == column && c.Type == changed {
			return p.columnConstraint(column)
		}
	}
	return false
}

func (p *parser) constraintName() *string {
	if !p.accept("CONSTRAINT") {
		return nil
	}
	return new(p.name("the constraint's name"))
}

func (p *parser) references(c *meta.ConstraintSpec) {
	c.Type, c.ReferencedTable = meta.ForeignKey, p.tableName()
	c.ReferencedColumns = p.names()
}

func (p *parser) condition(c *meta.ConstraintSpec) {
	if !p.symbol('(') {
		p.expected(`"("`)
	}
	c.Type, c.Expression = meta.Check, p.expression()
	if !p.symbol(')') {
		p.expected(`")"`)
	}
}

func (p *parser) finishConstraint(start int, c meta.ConstraintSpec) {
	switch {
	case p.accept("ENABLE"), p.accept("ENFORCED"):
		c.Enabled = new(true)
	case p.accept("DISABLE"), p.accept("NOT ENFORCED"):
		c.Enabled = new(false)
	}
	if !p.accept("NOVALIDATE") && p.sees("VALIDATE") {
		p.fail(p.next(), "the provider reads no rows, so it cannot validate a constraint; write NOVALIDATE")
	}
	switch {
	case p.accept("RELY"):
		c.Rely = new(true)
	case p.accept("NORELY"):
		c.Rely = new(false)
	}
	if len(p.Spec.Constraints) == MaxConstraints && !p.recorded {
		p.fail(start, "the table has more constraints than the limit of %d", MaxConstraints)
	}
	p.Spec.Constraints, p.layout.constraints = append(p.Spec.Constraints, c), append(p.layout.constraints, p.since(start))
}
