package engine

// FolderSign tells a table format's folder by a file in one of its subfolders.
type FolderSign struct {
	Kind      Kind
	Subfolder string
	// InName is a part of the file's name.
	InName string
	// CleanUp is the command that deletes every file in the folder which the table's metadata does not name.
	CleanUp string
}

// ConvertedMetadataFolder is where a Hive table that was converted to Iceberg keeps its metadata, inside its own folder. Readers
// of Hive tables pass over the name, so the Hive table is whole until the switch, and again after a revert.
const ConvertedMetadataFolder = "_iceberg"

// FolderSigns lists the formats that need a folder to themselves. Delta comes first: it can keep Iceberg's metadata beside its
// log, as a copy for readers.
var FolderSigns = []FolderSign{
	{Kind: Delta, Subfolder: "_delta_log", InName: ".", CleanUp: "Delta's VACUUM"},
	{Kind: Iceberg, Subfolder: "metadata", InName: ".metadata.json", CleanUp: "Iceberg's remove_orphan_files"},
	{Kind: Iceberg, Subfolder: ConvertedMetadataFolder, InName: ".metadata.json"},
}

// CleanUp is that of the kind's FolderSign, and empty for a kind that leaves other files in its folder alone.
func (k Kind) CleanUp() string {
	for _, sign := range FolderSigns {
		if sign.Kind == k {
			return sign.CleanUp
		}
	}
	return ""
}

// Title is the name of a table format in a sentence.
func (k Kind) Title() string { return tableFormats[k].name }

// IsPointedAt reports a kind of table whose entry is only a pointer: nothing but the catalog knows which metadata is current,
// and the entry's columns are a copy that no engine reads.
func (k Kind) IsPointedAt() bool { return k == Iceberg }
