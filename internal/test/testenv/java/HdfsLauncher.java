import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.tools.CacheAdmin;

/**
 * Runs two NameNodes as a high-availability pair, with the web ports given as arguments.
 * It prints a line when the first is active, and swaps the two, and prints another, for each empty line that it reads.
 * Any other line is a command for Hadoop's own client, whose output ends with a line that has "end" and its status.
 */
public class HdfsLauncher {
  public static void main(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    MiniDFSNNTopology.NSConf pair = new MiniDFSNNTopology.NSConf(args[0]);
    for (int i = 0; i < 2; i++) {
      pair.addNN(new MiniDFSNNTopology.NNConf("nn" + i).setHttpPort(Integer.parseInt(args[1 + i]))
          .setIpcPort(conf.getInts("testenv.rpc.ports")[i]));
    }
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf, new File("data").getAbsoluteFile())
        .nnTopology(new MiniDFSNNTopology().addNameservice(pair)).numDataNodes(conf.getInt("testenv.datanodes", 0)).build();
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
    int active = 0;
    do {
      cluster.transitionToStandby(1 - active);
      cluster.transitionToActive(active);
      System.out.println(active);
      active = 1 - active;
    } while (runCommands(commands, cluster.getNameNodePort(1 - active)));
    System.exit(0);
  }

  /** Runs commands until an empty line, and returns false at the end of the input. */
  private static boolean runCommands(BufferedReader commands, int port) throws Exception {
    Configuration conf = new HdfsConfiguration();
    conf.set("fs.defaultFS", "hdfs://localhost:" + port);
    String line;
    while ((line = commands.readLine()) != null && !line.isEmpty()) {
      String[] args = line.split("\t");
      if (args[0].equals("-setfacl")) {
        FileSystem.get(conf).setAcl(new Path(args[1]), AclEntry.parseAclSpec(args[2], true));
        System.out.println("end 0");
      } else {
        System.out.println("end " + new CacheAdmin(conf).run(args));
      }
    }
    return line != null;
  }
}
