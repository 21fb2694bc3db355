package infer

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/textdata"
)

const recursiveOption = "recursiveFileLookup"

var acidFolder = regexp.MustCompile(`(^|/)(base|delta|delete_delta)_\d{7}`)

// sample refuses the folders of tables whose files, read as they lie, would show deleted rows and several versions of others.
func (in *inference) sample(ctx context.Context) (walk.Sample, error) {
	sample, err := walk.SampleFiles(ctx, in.Files, &meta.Table{Location: in.Location}, sampledFiles)
	if err != nil {
		return sample, err
	}
	if sample.Missing {
		return sample, fmt.Errorf("the folder %s does not exist", in.Location)
	} else if len(sample.Files) == 0 {
		if start, _ := in.Files.ReadAt(ctx, in.Location, 0, 1); len(start) > 0 {
			return sample, fmt.Errorf("%s is a file, and a table reads a folder. Put it in one of its own, and name that", in.Location)
		}
		return sample, fmt.Errorf(`%s has no data file. Empty files, and names that start with "_" or ".", do not count`, in.Location)
	}
	owner := ""
	if isHudi, err := driver.HoldsFiles(ctx, in.Files, walk.Join(in.Location, ".hoodie")); err != nil {
		return sample, err
	} else if isHudi {
		owner = "a Hudi table"
	} else if slices.ContainsFunc(sample.Folders, acidFolder.MatchString) {
		owner = "an ACID table of Hive's"
	} else if slices.Contains(sample.Folders, "snapshot") && slices.Contains(sample.Folders, "manifest") {
		owner = "a Paimon table"
	}
	if owner != "" {
		return sample, fmt.Errorf("%s holds %s, whose files also have rows that were changed or deleted. Register it with its own engine", in.Location, owner)
	}
	return sample, nil
}

// keysOf gives the keys in a way such as "dt=1/hr=2", joined by slashes. isPlain is set if some folder has no key.
func keysOf(folder string) (keys string, isPlain bool) {
	for name := range strings.SplitSeq(folder, "/") {
		key, _, isPartition := walk.ParseName(name)
		if !isPartition {
			return keys, folder != ""
		}
		keys = strings.TrimPrefix(keys+"/"+strings.ToLower(key), "/")
	}
	return keys, false
}

// chooseLayout declares the partition keys that most sampled folders have, and returns the files that such a table reads.
func (in *inference) chooseLayout(sample walk.Sample) ([]walk.File, error) {
	byKeys, best := map[string][]walk.File{}, ""
	for _, file := range sample.Files {
		if keys, isPlain := keysOf(file.Folder); !isPlain {
			if byKeys[keys] = append(byKeys[keys], file); len(byKeys[keys]) >= len(byKeys[best]) {
				best = keys
			}
		}
	}
	chosen := byKeys[best]
	if len(chosen) == 0 {
		return sample.Files, in.readSubfolders(sample.Files[0])
	}
	if i := slices.IndexFunc(sample.Files, func(file walk.File) bool { return !slices.Contains(chosen, file) }); i >= 0 {
		where := "directly in the folder"
		if best != "" {
			where = "in folders " + strings.ReplaceAll(best, "/", "=…/") + "=…"
		}
		in.add(finding.Warning, finding.CodeFolderSkipped, "", "The table reads the files %s, and so not %d of the %d sampled ones, such as %s.",
			where, len(sample.Files)-len(chosen), len(sample.Files), in.short(sample.Files[i].Location))
	}
	if best != "" {
		in.declareKeys(best, sample.Folders)
	}
	return chosen, nil
}

func (in *inference) readSubfolders(first walk.File) error {
	if strings.Contains(first.Folder, "=") {
		return fmt.Errorf("the files are in folders such as %s, and engines read partitions only where every folder on the way is named key=value. "+
			"Name the folder that directly holds those", walk.Join(in.Location, first.Folder))
	}
	in.spec.SerdeProperties[recursiveOption] = "true"
	in.guess("", "The files are in sub-folders such as %s, which are not named key=value. They are read as one table without partitions, "+
		"and only Spark follows the option %s. If each is a table of its own, name one of them.", first.Folder, recursiveOption)
	return nil
}

// declareKeys goes by every folder that a listing showed.
func (in *inference) declareKeys(keys string, folders []string) {
	names := strings.Split(keys, "/")
	tallies := make([]textdata.Tally, len(names))
	for _, folder := range folders {
		if own, isPlain := keysOf(folder); !isPlain && strings.HasPrefix(keys+"/", own+"/") {
			values := walk.Values(folder)
			if last := len(values) - 1; values[last] != walk.NullValue {
				tallies[last].Add(textdata.Example{File: folder, Value: values[last]})
			}
		}
	}
	for i, name := range names {
		values, keyType := &tallies[i], "string"
		integers, _ := values.With(textdata.Integer)
		dates, _ := values.With(textdata.Date)
		switch digits, _ := values.With(textdata.Digits); {
		case values.Count == 0:
		case integers == values.Count && values.Least >= math.MinInt32 && values.Greatest <= math.MaxInt32:
			keyType = "int"
		case integers == values.Count:
			keyType = "bigint"
		case dates == values.Count:
			keyType = "date"
		case digits == values.Count:
			_, code := values.Without(textdata.Integer)
			in.note("The partition key %q is a string, which keeps the spelling of %s.", name, code.File)
		case 2*max(digits, dates) > values.Count:
			_, odd := values.Without(textdata.Digits | textdata.Date)
			in.guess(name, "The partition key %q is a string because of the folder %s.", name, odd.File)
		}
		in.spec.PartitionKeys = append(in.spec.PartitionKeys, meta.ColumnSpec{Name: name, Type: keyType})
	}
	in.spec.DiscoverPartitions = true
}

func (in *inference) isPartitionKey(name string) bool {
	return slices.ContainsFunc(in.spec.PartitionKeys, func(key meta.ColumnSpec) bool { return strings.EqualFold(key.Name, name) })
}
