import java.io.PrintStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;

/**
 * Commits one new data file after another to an unpartitioned table, and prints a line for each. Once a byte arrives on
 * its input, it prints how many files a scan of the table finds. The files themselves are never written.
 */
public class IcebergAppender {
  public static void main(String[] args) throws Exception {
    PrintStream replies = System.out;
    System.setOut(System.err);
    HiveCatalog catalog = new HiveCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("lake", Map.of("uri", args[0]));
    TableIdentifier name = TableIdentifier.of(args[1], args[2]);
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
