import java.io.PrintStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Commits one new data file after another to an unpartitioned table, and prints a line for each. Once a byte arrives on
 * its input, it prints how many files a scan of the table finds. The files themselves are never written.
 * The arguments are the type of the catalog, its URI, a database and a table.
 */
public class IcebergAppender {
  public static void main(String[] args) throws Exception {
    PrintStream replies = System.out;
    System.setOut(System.err);
    Catalog catalog = CatalogUtil.buildIcebergCatalog("lake", Map.of("type", args[0], "uri", args[1]), new Configuration());
    TableIdentifier name = TableIdentifier.of(args[2], args[3]);
    Table table = catalog.loadTable(name);
    for (int count = 0; System.in.available() == 0; count++) {
      String path = table.location() + "/data/" + count + ".parquet";
      table.newAppend().appendFile(DataFiles.builder(table.spec()).withPath(path).withRecordCount(1).withFileSizeInBytes(1).build()).commit();
      replies.println("appended");
      Thread.sleep(50);
    }
    int files = 0;
    for (FileScanTask ignored : catalog.loadTable(name).newScan().planFiles()) {
      files++;
    }
    replies.println(files);
    System.exit(0);
  }
}
