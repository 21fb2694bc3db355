package finding

// This file is the one list of codes. Users type and search for them, so a code never changes. "make generate" turns the
// list into the reference page: each group's comment is a heading and its text, and each code's comment is its meaning.

// Changes that allow_changes can allow
//
// Each of these fails the plan, which prints the entry that allows it. With that entry it is a warning.
const (
	// A column or a nested field is dropped, so that no query can read its values.
	CodeColumnDropped = "column_dropped"
	// A column of a Hive table gets another name, under which old files may not be read.
	CodeColumnRenamed = "column_renamed"
	// A tag is removed or gets another value, or a column of a view stops inheriting one. A mask goes with the tag.
	CodeTagRemoved = "tag_removed"
	// Columns of a Hive table change places, or one is inserted before another.
	CodeColumnReordered = "column_reordered"
	// A column gets a type that not every stored value fits.
	CodeColumnNarrowed = "column_narrowed"
	// A column gets a type as which some engine cannot read the old files.
	CodeColumnRetyped = "column_retyped"
	// An Iceberg column becomes required, although nothing checks the stored rows for nulls.
	CodeColumnRequired = "column_required"
	// A table becomes managed or external, which decides whether a drop deletes its files.
	CodeExternalChanged = "external_changed"
	// A table or a partition gets another folder. No file moves.
	CodeLocationChanged = "location_changed"
	// A table gets another file format or serde. No file is rewritten.
	CodeFormatChanged = "format_changed"
	// The buckets, their order, or the type of a column that they depend on changes.
	CodeBucketingChanged = "bucketing_changed"
	// A property changes that decides how files are parsed, such as a delimiter.
	CodeParsingChanged = "parsing_changed"
	// A drop of the table in any engine will delete its files.
	CodePurgeEnabled = "purge_enabled"
	// A managed table is renamed, so that the metastore moves its folder.
	CodeRenameMovesFiles = "rename_moves_files"
	// A table becomes an ACID table, which many engines cannot read.
	CodeTransactionalEnabled = "transactional_enabled"
	// Two tables would have files in one folder. It is only a warning if neither can delete the other's.
	CodeFolderShared = "folder_shared"
	// A sampled file has another format or another type of a column than the table declares, or is damaged.
	CodeFilesMismatch = "files_mismatch"
	// A new table is planned where a dropped one could be meant.
	CodeStartsEmpty = "starts_empty"
	// The object has the mark of another managed_by.
	CodeTakenOver = "taken_over"
	// register_from names an Iceberg table that the database has already.
	CodeRegisteredTwice = "registered_twice"
	// register_from names an older metadata file than the table's newest.
	CodeNewerMetadata = "newer_metadata"
	// An Iceberg view's columns change, and the query of some dialect does not.
	CodeDialectStale = "dialect_stale"
	// A Hive table becomes an Iceberg table, which only engines with Iceberg's library can read and write.
	CodeConvertedToIceberg = "converted_to_iceberg"
	// A table to convert has files that may count days in the old calendar, and do not say how old their dates are.
	CodeCalendarUnchecked = "calendar_unchecked"
	// A Delta table's protocol goes up, so that older engines can no longer read or write it.
	CodeProtocolUpgraded = "protocol_upgraded"
)

// Other refusals
//
// Each of these fails the plan or the apply, and says what to do.
const (
	// A drop takes more than the declaration says, and needs force_destroy.
	CodeNeedsForce = "needs_force"
	// delete_data is set where the server would not delete the files.
	CodeKeepsFiles = "keeps_files"
	// The server would delete the table's rows, although delete_data is not set.
	CodeDeletesRows = "deletes_rows"
	// A new table would land in the folder of an Iceberg or Delta table, or a drop would delete another table's files.
	CodeFolderInUse = "folder_in_use"
	// The partition keys change, which the metastore cannot do in place.
	CodePartitionKeysChanged = "partition_keys_changed"
	// An ACID table would become plain or external, or change its kind.
	CodeTransactionalFixed = "transactional_fixed"
	// The table's own metadata defines what is changed, so engines would not see the change.
	CodeEngineOwned = "engine_owned"
	// Iceberg does not allow the change.
	CodeIcebergRule = "iceberg_rule"
	// As an Iceberg table, a Hive table would return other rows, or none.
	CodeNotConvertible = "not_convertible"
	// A conversion to Iceberg cannot be taken back, since commits would be lost or there is no undo record of it.
	CodeNotRevertible = "not_revertible"
	// Delta does not allow the change, or only an engine can make it.
	CodeDeltaRule = "delta_rule"
	// A Delta table has a feature that the provider does not implement, or a catalog manages its commits.
	CodeDeltaUnwritable = "delta_unwritable"
	// A Delta table on S3 changes, and the provider's s3 block does not say that all its writers use conditional writes.
	CodeDeltaCommits = "delta_commits"
	// An Iceberg view would lose the query of a dialect.
	CodeDialectDropped = "dialect_dropped"
	// The table or partition is in HDFS's cache.
	CodeCached = "cached"
	// The server accepted a write, but did not store it as it was sent.
	CodeNotStored = "not_stored"
	// Two resources declare one object.
	CodeClaimedTwice = "claimed_twice"
	// One resource drops or renames an object that another declares.
	CodeClaimedAndLost = "claimed_and_lost"
)

// Notes of a plan
//
// These lose nothing, unless their row says that they can be errors.
const (
	// Someone else changed the table, and putting that back could hide data. The apply leaves it.
	CodeHeldDrift = "held_drift"
	// An engine converted the table to another format. pull updates its statement.
	CodeTableConverted = "table_converted"
	// An entry of allow_changes, drop or force_destroy is spent or not needed.
	CodeAllowsNothing = "allows_nothing"
	// An object that the plan creates exists already.
	CodeNameTaken = "name_taken"
	// The object is dropped and created anew.
	CodeReplaced = "replaced"
	// Imported values that the configuration lacks leave the state, and stay on the server.
	CodeValuesReleased = "values_released"
	// exclusive_properties deletes properties that nothing declares.
	CodePropertiesDeleted = "properties_deleted"
	// A new Delta table is the one that its location holds already, with its rows and history.
	CodeRegistered = "registered"
	// register_from changes on a table that exists, where it has no effect.
	CodeAlreadyRegistered = "already_registered"
	// A change of columns goes to so many partitions that it may be slow.
	CodeManyPartitions = "many_partitions"
	// A declared property names an Iceberg column by its old name.
	CodeStrayColumnKey = "stray_column_key"
	// A declared property starts with "delta.", and Delta Lake has none of that name.
	CodeUnknownDeltaProperty = "unknown_delta_property"
	// A commit to a Delta table's log fails the writes that engines have running on it.
	CodeRunningWritesFail = "running_writes_fail"
	// The table has no place for something that is declared.
	CodeNotKept = "not_kept"
	// A statement names no file format.
	CodeNoFormat = "no_format"
	// A statement has a CACHED IN clause, which is passed over.
	CodeCachedIn = "cached_in"
	// Spark cannot read the Hive table, or reads it with other types. It is an error if readers has Spark.
	CodeSparkMisreads = "spark_misreads"
	// Spark 4 reads a file as it is declared, and another engine does not. If readers has that engine, a sampled file is files_mismatch. A conversion must allow it unless readers leaves the engine out.
	CodeReaderMisreads = "reader_misreads"
	// No sampled file has a declared column.
	CodeColumnNotInFiles = "column_not_in_files"
	// No sampled file has a declared column, and one has a column of nearly that name.
	CodeColumnMisspelt = "column_misspelt"
	// Waggle Dance reads a store from a replica, which may lag behind the writes.
	CodeReadReplica = "read_replica"
)

// Undo
//
// See [Undoing a change](undoing.md).
const (
	// A create brings back a dropped table or partition from its undo record.
	CodeRestored = "restored"
	// A table that was converted to Iceberg becomes the Hive table that it was.
	CodeReverted = "reverted"
	// The server would not take back a part of an undo record.
	CodeNotRestored = "not_restored"
	// A drop has no undo record, or backup could not write one.
	CodeNotUndoable = "not_undoable"
	// The runner has no way to the storage, so what is there was not checked.
	CodeFilesNotChecked = "files_not_checked"
	// A new Iceberg or Delta column starts empty, although files hold the values of a dropped one of its name.
	CodeOldValues = "old_values"
	// A dropped Iceberg or Delta column comes back with its values.
	CodeColumnRestored = "column_restored"
	// The folder of the table that restore brings back is empty or gone, or that of a copied Delta table has no log.
	CodeNoFiles = "no_files"
	// An Iceberg table was committed to after its undo record was taken.
	CodeLaterCommits = "later_commits"
	// The table that restore brings back also lives in the catalog that it was moved to.
	CodeMovedAway = "moved_away"
)

// Masks
//
// See [Masking tagged columns](masking.md).
const (
	// Another policy masks the same column, or says something else of the same tag.
	CodeMaskClash = "mask_clash"
	// Terraform could make a tagged column readable before its mask is in place. The error names the reference to add.
	CodeMaskUnordered = "mask_unordered"
	// A plugin of Ranger did not fetch a new mask in time. It is a warning.
	CodeMaskNotFetched = "mask_not_fetched"
	// A tagged column may lack its mask, or keep a needless one, and the provider cannot mend that now. It is a warning.
	CodeMaskLeft = "mask_left"
	// who-can-read or review could not ask a system that is configured.
	CodeNotAsked = "not_asked"
)

// Views
//
// See [Views](views.md).
const (
	// A view would fail after the change.
	CodeViewBroken = "view_broken"
	// A view's query could not be analysed.
	CodeViewNotAnalysed = "view_not_analysed"
	// A view's query names a table or a column that does not exist.
	CodeViewUnresolved = "view_unresolved"
	// A view's query cannot fill a declared column.
	CodeViewColumnsDiffer = "view_columns_differ"
	// The name or the type of a view's column cannot be derived.
	CodeViewColumnUnknown = "view_column_unknown"
	// A view reads itself, directly or through others.
	CodeViewCycle = "view_cycle"
)

// lint and review
//
// A house rule's findings have the rule's name as their code. See [Lint and house rules](rules.md).
const (
	// Two files of one folder define the same table.
	CodeDefinedTwice = "defined_twice"
	// A file is not named after its table, although its neighbours are.
	CodeFileName = "file_name"
	// The rules file has a mistake.
	CodeRuleFaulty = "rule_faulty"
	// A comment that is meant to waive a finding waives nothing.
	CodeWaiverFaulty = "waiver_faulty"
	// The plan ended with errors.
	CodePlanFailed = "plan_failed"
	// A database, table or role that something needs will not be there.
	CodeMissingObject = "missing_object"
	// The plan drops a database without all that is in it.
	CodeDatabaseNotEmpty = "database_not_empty"
)

// infer
//
// See [Declare a table for a folder](folders.md).
const (
	// The files leave something open, and infer has made a choice.
	CodeGuessed = "guessed"
	// Files or rows differ from each other, and the printed table reads them all.
	CodeFilesDisagree = "files_disagree"
	// The printed table lacks a column of the files, since no type or name reads it.
	CodeColumnLeftOut = "column_left_out"
)

// sync-partitions and doctor
//
// See [Partitions and health](health.md).
const (
	// A folder inside a partitioned table cannot be a partition, so no query reads its files.
	CodeFolderSkipped = "folder_skipped"
	// A fault or the server's refusal kept a table's partitions from being brought up to date.
	CodeSyncFailed = "sync_failed"
	// A table's folder does not exist. In a plan it is a warning.
	CodeFolderMissing = "folder_missing"
	// Storage has partition folders that the catalog lacks, so that no query reads them.
	CodePartitionsUnregistered = "partitions_unregistered"
	// The folders of some partitions do not exist.
	CodePartitionsMissing = "partitions_missing"
	// Some partitions have other columns than their table.
	CodePartitionColumnsDiffer = "partition_columns_differ"
	// A table's entry, its Iceberg metadata or its Delta log cannot be read.
	CodeTableUnreadable = "table_unreadable"
	// No file of a table has been written for --stale-days.
	CodeTableStale = "table_stale"
	// A table has many small files, which make its queries slow.
	CodeSmallFiles = "small_files"
	// A folder in a database's folder belongs to no table.
	CodeFolderUnowned = "folder_unowned"
)

// pull
//
// Each of these is drift that pull did not write. See [Reviews and drift](drift.md).
const (
	// The value comes from an expression, a template or a dynamic block.
	CodePullComputed = "pull_computed"
	// The file has an edit of the same value that was never applied.
	CodePullConflict = "pull_conflict"
	// The object was dropped. Removing its declaration needs --dropped.
	CodePullDropped = "pull_dropped"
	// Nothing declares the object. Adding it needs --undeclared.
	CodePullUndeclared = "pull_undeclared"
	// The file has changed since the plan was made.
	CodePullFileChanged = "pull_file_changed"
	// The declaration is in a place or a form that pull does not edit.
	CodePullNotEditable = "pull_not_editable"
	// The value looks secret.
	CodePullSecret = "pull_secret"
	// One block or file declares several objects, which do not all need the change.
	CodePullShared = "pull_shared"
)

// ci
//
// See [Reviews and drift](drift.md).
const (
	// A folder was deleted. Its objects stay on the server, and no state manages them.
	CodeFolderRemoved = "folder_removed"
	// A folder's apply ended with errors.
	CodeApplyFailed = "apply_failed"
	// The provider warned of something during a folder's apply.
	CodeApplyWarning = "apply_warning"
	// The job could not read a folder's server, so some of its checks were not made.
	CodeServerNotRead = "server_not_read"
	// A folder has changes that were not applied.
	CodeNotApplied = "not_applied"
	// The server has a database, table or view that no folder declares.
	CodeUndeclared = "undeclared"
)

// copy
//
// See [Moving and comparing](moving.md).
const (
	// A fault or the server's refusal kept an object from being copied.
	CodeCopyFailed = "copy_failed"
	// An object would not work in the target.
	CodeNotCopied = "not_copied"
	// The target has the object otherwise, and it was left as it is.
	CodeTargetDiffers = "target_differs"
	// An object differs, and has the mark of managed_by in the target.
	CodeTargetManaged = "target_managed"
	// A moved table has the mark of managed_by, so some state still has it in the source.
	CodeSourceManaged = "source_managed"
	// The target has no place for a detail that the object works without.
	CodePartLeftOut = "part_left_out"
	// The copies of managed and purging tables are external.
	CodeMadeExternal = "made_external"
	// A new database gets a folder of its own.
	CodeOwnLocation = "own_location"
	// The folder of a database in the target holds the source's files.
	CodeSharedFolder = "shared_folder"
	// A copied view names a catalog, which may be the engines' name for the source.
	CodeViewReadsSource = "view_reads_source"
	// A copied view reads a table that only the source has.
	CodeViewFails = "view_fails"
	// A view that was not selected reads a table that was moved.
	CodeViewLeft = "view_left"
	// What a view reads could not be told.
	CodeViewNotChecked = "view_not_checked"
	// An Iceberg table was neither shared nor moved.
	CodeIcebergLeft = "iceberg_left"
	// Both catalogs point at one Iceberg table.
	CodeIcebergShared = "iceberg_shared"
	// A shared Iceberg table has later commits in the target.
	CodeIcebergAhead = "iceberg_ahead"
	// An Iceberg table has commits in the target that the source lacks.
	CodeIcebergForked = "iceberg_forked"
	// An Iceberg table was replaced in the target. The finding has its old metadata file.
	CodeIcebergReplaced = "iceberg_replaced"
	// The commits of an Iceberg table delete the metadata file that a second catalog would point at.
	CodeOldMetadataDeleted = "old_metadata_deleted"
	// An Iceberg table was not moved, since the target dropped snapshots, branches or tags.
	CodeHistoryNotKept = "history_not_kept"
	// A rule for locations fits an Iceberg table, whose paths cannot be rewritten.
	CodeLocationNotRewritten = "location_not_rewritten"
)
