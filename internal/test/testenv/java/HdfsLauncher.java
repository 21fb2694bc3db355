import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;

/**
 * Runs two NameNodes as a high-availability pair, with the web ports given as arguments.
 * It prints a line when the first is active, and swaps the two, and prints another, for each line that it reads.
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
    } while (commands.readLine() != null);
    System.exit(0);
  }
}
