package io.sparkflame.driver;

import io.sparkflame.config.Settings;
import io.sparkflame.store.LocalDisk;
import io.sparkflame.util.Log;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/** Keeps a profile with no {@code output} off a disk that goes away with the driver's container. */
public final class DefaultOutput {
  private static final String KEY = Settings.SPARK_PREFIX + "output";
  private static final String FOLDER = "/sparkflame-profiles";

  private DefaultOutput() {}

  /** The settings to override: none, or {@code output}. */
  public static Map<String, String> choose(SparkConf conf, Configuration hadoop, Log log) {
    // On Kubernetes, the driver's pod submits the job again, in client mode.
    boolean isClusterMode =
        conf.get("spark.submit.deployMode", "").equals("cluster")
            || conf.getBoolean("spark.kubernetes.submitInDriver", false);
    if (conf.contains(KEY)
        || !isClusterMode
        || !"file".equals(FileSystem.getDefaultUri(hadoop).getScheme())
        || conf.get(Settings.SPARK_PREFIX + "enabled", "").trim().equalsIgnoreCase("false")) {
      return Collections.emptyMap();
    }
    if (conf.getBoolean("spark.eventLog.enabled", false)) {
      String events = conf.get("spark.eventLog.dir", "/tmp/spark-events").replaceFirst("/+$", "");
      // On HDFS, a folder that one user makes there would shut the others out.
      String owner = events.matches("(hdfs|viewfs):.*") ? "-" + Utils.getCurrentUserName() : "";
      return Collections.singletonMap("output", events + FOLDER + owner);
    }
    Path logs = LocalDisk.yarnLogFolder();
    log.warnOnce(
        KEY,
        "the profile goes to the driver's own disk, "
            + (logs == null ? "which may be deleted with the driver" : "among the container's logs")
            + "; set "
            + KEY
            + " to shared storage");
    return logs == null
        ? Collections.emptyMap()
        : Collections.singletonMap("output", "file:" + logs + FOLDER);
  }
}
