package ddl

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// fileFormats maps the names after STORED AS to formats.
var fileFormats = map[string]string{
	"PARQUET": "parquet", "PARQUETFILE": "parquet", "ORC": "orc", "ORCFILE": "orc", "AVRO": "avro", "AVROFILE": "avro",
	"TEXTFILE": "text", "JSONFILE": "json", "SEQUENCEFILE": "sequencefile", "RCFILE": "rcfile",
}

// datasources are the names after USING. Each is also the name of its format.
var datasources = []string{"parquet", "orc", "avro", "csv", "json"}

// delimiters lists the parts of ROW FORMAT DELIMITED with their serde properties.
var delimiters = []struct{ phrase, key string }{
	{"FIELDS TERMINATED BY", "field.delim"},
	{"ESCAPED BY", "escape.delim"},
	{"COLLECTION ITEMS TERMINATED BY", collectionKey},
	{"MAP KEYS TERMINATED BY", "mapkey.delim"},
	{"LINES TERMINATED BY", "line.delim"},
	{"NULL DEFINED AS", "serialization.null.format"},
}

// storageClauses is what ROW FORMAT and STORED AS say, which only makes sense together.
type storageClauses struct {
	format               string
	serde, input, output *string
}

func (p *parser) rowFormat(start int) {
	if p.Accept("SERDE") {
		p.storage.serde = p.class()
	} else if p.Accept("DELIMITED") {
		for p.delimiter() {
		}
	} else {
		p.Expected("DELIMITED or SERDE")
	}
	p.layout.storage = append(p.layout.storage, p.since(start))
}

func (p *parser) delimiter() bool {
	start := p.Next()
	for _, d := range delimiters {
		if p.Accept(d.phrase) {
			value, place := p.strings("a delimiter")
			p.setProperty(&p.Spec.SerdeProperties, start, d.key, value)
			if d.key == collectionKey {
				p.Spec.SerdeProperties[oldCollectionKey] = value
			}
			p.layout.delimiters = append(p.layout.delimiters, item{span: p.since(start), key: d.key, value: place})
			return true
		}
	}
	return false
}

func (p *parser) class() *string {
	name, place := p.strings("a class name")
	name = strings.TrimSpace(name)
	if name == "" && !p.recorded {
		p.Fail(place.start, "the class name is empty")
	}
	return &name
}

func (p *parser) storedAs(start int) {
	if at := p.Next(); p.Accept("INPUTFORMAT") {
		p.storage.input = p.class()
		p.Expect("OUTPUTFORMAT")
		p.storage.output = p.class()
	} else if p.storage.format = fileFormats[strings.ToUpper(p.Word())]; p.storage.format == "" {
		p.Fail(at, "expected PARQUET, ORC, AVRO, TEXTFILE, JSONFILE, SEQUENCEFILE, RCFILE, or INPUTFORMAT and OUTPUTFORMAT")
	}
	p.layout.storage = append(p.layout.storage, p.since(start))
}

func (p *parser) using(start int) {
	p.Using = strings.ToLower(p.dottedName("a datasource"))
	switch {
	case p.Using == "hive":
		p.Fail(start, "write STORED AS in place of USING hive")
	case !slices.Contains(datasources, p.Using):
		p.Fail(start, "USING %s cannot be honoured: only %s can. Otherwise %s", p.Using, strings.Join(datasources, ", "), otherResources)
	}
	p.layout.storage = append(p.layout.storage, p.since(start))
}

// options reads OPTIONS or WITH SERDEPROPERTIES, which Spark stores in the same place.
func (p *parser) options(start int) {
	p.layout.serdeProperties = append(p.layout.serdeProperties, p.properties(&p.Spec.SerdeProperties)...)
	p.layout.storage = append(p.layout.storage, p.since(start))
}

func (p *parser) settleStorage() {
	spec, given := &p.Spec, p.storage
	hive := p.seen["ROW FORMAT"] || p.seen["STORED AS"]
	switch {
	case p.Using != "" && hive:
		p.Fail(p.layout.storage[0].start, "USING cannot stand beside ROW FORMAT or STORED AS")
	case p.Using != "":
		p.settleDatasource()
		return
	case p.seen["OPTIONS"]:
		p.Fail(p.layout.storage[0].start, "OPTIONS needs USING; with STORED AS, write WITH SERDEPROPERTIES")
	case !hive:
		return
	case given.format == "":
		given.format = "text"
	}
	if given.serde == nil && given.input == nil {
		spec.Format = &given.format
		return
	}
	usual, _ := meta.StorageOf(given.format)
	spec.Serde, spec.InputFormat, spec.OutputFormat = &usual.Serde, &usual.InputFormat, &usual.OutputFormat
	if given.serde != nil {
		spec.Serde = given.serde
	}
	if given.input != nil {
		spec.InputFormat, spec.OutputFormat = given.input, given.output
	}
}

// settleDatasource reads the path option as the location, and NOT NULL as Spark does for tables of files: not at all.
func (p *parser) settleDatasource() {
	spec := &p.Spec
	spec.Format = &p.Using
	for _, option := range p.layout.serdeProperties {
		if !strings.EqualFold(option.key, "path") {
			continue
		}
		if spec.Location != nil {
			p.Fail(option.start, "the location is given twice; keep either LOCATION or the path option")
		}
		spec.Location, p.layout.location = new(spec.SerdeProperties[option.key]), option.value
		delete(spec.SerdeProperties, option.key)
	}
	for i, c := range slices.Backward(spec.Constraints) {
		switch c.Type {
		case meta.Default:
			p.Fail(p.layout.constraints[i].start, "Spark keeps a DEFAULT in its own schema, where it cannot be declared; remove it, and a column that has one keeps it")
		case meta.NotNull:
			spec.Constraints, p.layout.constraints = slices.Delete(spec.Constraints, i, i+1), slices.Delete(p.layout.constraints, i, i+1)
		default:
		}
	}
}
