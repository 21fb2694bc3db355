package delta

import (
	"encoding/json"
	"slices"

	"terraform-provider-metastore/internal/model/fieldtree"
)

// ClusteringDomain is the domain of the domainMetadata action that has the clustering columns, by their physical names.
const ClusteringDomain = "delta.clustering"

// mostClusteringColumns is the limit of Spark's clustering.
const mostClusteringColumns = 4

// decodeClustering takes each column as a list of names, as Spark writes it, or as one name, as the protocol's example has it.
func decodeClustering(configuration string, t *Table) (paths []string, _ error) {
	if configuration == "" {
		return nil, nil
	}
	var stored struct {
		Columns []json.RawMessage `json:"clusteringColumns"`
	}
	if err := json.Unmarshal([]byte(configuration), &stored); err != nil {
		return nil, err
	}
	fields := fieldtree.Flatten(t.Columns)
	for _, text := range stored.Columns {
		path := make(fieldtree.Path, 1)
		if json.Unmarshal(text, &path[0]) != nil {
			if err := json.Unmarshal(text, &path); err != nil {
				return nil, err
			}
		}
		if i := slices.IndexFunc(fields, func(f *placed) bool { return physicalPath(f).Key() == path.Key() }); i >= 0 {
			path = fields[i].Path
		}
		paths = append(paths, path.String())
	}
	return paths, nil
}

// clustering leaves the domain as it is while it names the same fields, since a rename keeps their physical names.
func (e *evolution) clustering() {
	physical, isSame := []fieldtree.Path{}, len(e.before.ClusterBy) == len(e.after.ClusterBy)
	for i, text := range e.after.ClusterBy {
		field := e.now.ByPath[fieldtree.PathOf(text).Key()]
		if field == nil {
			e.impossible("columns", "The table is clustered by %s, so it must have that column. Declare cluster_by without it.", text)
			return
		}
		physical = append(physical, physicalPath(field))
		if isSame {
			old := e.old.ByPath[fieldtree.PathOf(e.before.ClusterBy[i]).Key()]
			isSame = old != nil && old.ID == field.ID
		}
	}
	if isSame {
		return
	}
	e.Note("cluster new files by %s instead of %s", listed(e.after.ClusterBy), listed(e.before.ClusterBy))
	e.call("CLUSTER BY")
	var stored object
	if !e.isNew() {
		_ = json.Unmarshal([]byte(e.before.Snapshot.Clustering), &stored)
	}
	e.commit.clustering = string(encode(stored.with("clusteringColumns", physical).with("domainName", ClusteringDomain)))
}
