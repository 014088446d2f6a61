package yarn;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * Starts YARN over the given HDFS, writes a client's configuration, and runs until its input ends.
 */
public final class MiniYarn {
  private MiniYarn() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failure.printStackTrace();
              System.exit(1);
            });
    Configuration given = new YarnConfiguration();
    given.set("fs.defaultFS", arguments[0]);
    given.set("yarn.resourcemanager.hostname", "127.0.0.1");
    given.set("yarn.nodemanager.hostname", "127.0.0.1");
    given.set("yarn.timeline-service.hostname", "127.0.0.1");
    given.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
    given.setBoolean("yarn.minicluster.control-resource-monitoring", true);
    given.setBoolean("yarn.nodemanager.pmem-check-enabled", true);
    // Or YARN leaves it to control groups, which it does not have here.
    given.setBoolean("yarn.nodemanager.resource.memory.enforced", false);
    given.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    given.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", 8192);
    given.setInt("yarn.scheduler.minimum-allocation-mb", 256);
    given.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 1);
    given.set("yarn.scheduler.capacity.root.queues", "default");
    given.set("yarn.scheduler.capacity.root.default.capacity", "100");
    given.set(
        "yarn.nodemanager.env-whitelist", "JAVA_HOME,JAVA_TOOL_OPTIONS,PATH,SPARK_LOCAL_IP,LANG");
    given.setInt("yarn.nodemanager.delete.debug-delay-sec", 3600);
    given.set("yarn.nodemanager.aux-services", "mapreduce_shuffle");
    given.set("yarn.nodemanager.aux-services.mapreduce_shuffle.class", NoShuffle.class.getName());
    MiniYARNCluster cluster = new MiniYARNCluster("yarn", 1, 1, 1);
    cluster.init(given);
    cluster.start();
    cluster.waitForNodeManagersToConnect(60_000);

    Configuration client = new Configuration(false);
    cluster
        .getConfig()
        .getValByRegex("^(yarn\\.resourcemanager\\..*address|fs\\.defaultFS)$")
        .forEach(client::set);
    client.setInt("yarn.scheduler.minimum-allocation-mb", 256);
    client.set("mapreduce.framework.name", "yarn");
    for (String name : Arrays.asList("core-site.xml", "yarn-site.xml")) {
      // The cluster's own threads read these files too, and must not find them half written.
      Path unfinished = Paths.get(arguments[1], "unfinished");
      try (OutputStream out = Files.newOutputStream(unfinished)) {
        client.writeXml(out);
      }
      Files.move(unfinished, unfinished.resolveSibling(name));
    }
    answers.println("ready");
    while (System.in.read() >= 0) {
      continue;
    }
    System.exit(0);
  }
}
