package hdfs;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Starts HDFS, prints its URL, and answers each command on standard input with one line. */
public final class MiniHdfs {
  private MiniHdfs() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    Configuration configuration = new Configuration();
    configuration.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, arguments[0]);
    configuration.setInt("dfs.namenode.safemode.extension", 0);
    configuration.setInt("dfs.heartbeat.interval", 1);
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(configuration).numDataNodes(1).build();
    cluster.waitActive();
    answers.println("hdfs://127.0.0.1:" + cluster.getNameNodePort());
    BufferedReader commands =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = commands.readLine()) != null; answers.println("done")) {
      String[] words = line.split(" ");
      if (words[0].equals("put")) {
        cluster.getFileSystem().copyFromLocalFile(new Path("file:" + words[1]), new Path(words[2]));
      } else if (words[0].equals("get")) {
        cluster
            .getFileSystem()
            .copyToLocalFile(false, new Path(words[1]), new Path("file:" + words[2]), true);
      } else if (words[0].equals("down")) {
        cluster.shutdownNameNode(0);
      } else if (words[0].equals("up")) {
        cluster.restartNameNode(true);
      } else {
        throw new IllegalArgumentException(line);
      }
    }
    System.exit(0);
  }
}
