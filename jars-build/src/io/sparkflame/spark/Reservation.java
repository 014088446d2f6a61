package io.sparkflame.spark;

import io.sparkflame.memory.Limit;
import io.sparkflame.memory.MemoryWatch;
import io.sparkflame.model.Labels;
import java.nio.file.Paths;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;

/** The memory that Spark's settings reserve for a driver or an executor. */
public final class Reservation {
  private static final String LEAST_OVERHEAD = "384m";
  private static final Pattern OWN_PROFILE = Pattern.compile("--resourceProfileId [1-9]");

  private Reservation() {}

  /** What YARN lets a driver in a container take; 0 for any other. */
  public static long ofDriverOnYarn(SparkConf conf) {
    return isOnYarn(conf) ? granted(conf, "driver") : 0;
  }

  /** What an executor's Python workers may take together; 0 for no limit. */
  public static long ofWorkers(SparkConf conf) {
    return megabytes(conf, "spark.executor.pyspark.memory", "0") << 20;
  }

  public static MemoryWatch watch(SparkConf conf, Labels process) {
    boolean isInDriver = process.isDriver() || process.isLocalExecutor();
    boolean isReserved = !isInDriver || conf.get("spark.submit.deployMode", "").equals("cluster");
    // A stage's resource profile replaces the settings, and an executor is told only its number.
    boolean isKnown =
        isInDriver || !OWN_PROFILE.matcher(System.getProperty("sun.java.command", "")).find();
    long reserved = isKnown ? granted(conf, isInDriver ? "driver" : "executor") : 0;
    Limit limit =
        new Limit(Paths.get("/"), reserved, isKnown && isReserved, isKnown && isOnYarn(conf));
    return new MemoryWatch(process, limit);
  }

  /** YARN rounds each container up. */
  private static long granted(SparkConf conf, String role) {
    long step = 1;
    if (isOnYarn(conf)) {
      Configuration yarn = new Configuration(false);
      yarn.addResource("yarn-site.xml");
      step = Math.max(1, yarn.getLong("yarn.scheduler.minimum-allocation-mb", 1024)) << 20;
    }
    return (bytes(conf, role) + step - 1) / step * step;
  }

  private static boolean isOnYarn(SparkConf conf) {
    // An executor's settings need not name the master, and a client may run in another's container.
    return System.getenv("CONTAINER_ID") != null
        && conf.get("spark.master", "yarn").equals("yarn")
        && System.getProperty("spark.yarn.app.container.log.dir") != null;
  }

  private static long bytes(SparkConf conf, String role) {
    String prefix = "spark." + role + ".";
    long heap = megabytes(conf, prefix + "memory", "1g");
    // Kubernetes sets its own factor, which is 0.4 for Python.
    double usual = conf.getDouble("spark.kubernetes.memoryOverheadFactor", 0.1);
    long share = (long) (heap * conf.getDouble(prefix + "memoryOverheadFactor", usual));
    long least = megabytes(conf, prefix + "minMemoryOverhead", LEAST_OVERHEAD);
    long all = heap + megabytes(conf, prefix + "memoryOverhead", Math.max(least, share) + "m");
    if (role.equals("executor")) {
      all += ofWorkers(conf) >> 20;
      boolean isOffHeap = conf.getBoolean("spark.memory.offHeap.enabled", false);
      all += isOffHeap ? conf.getSizeAsBytes("spark.memory.offHeap.size", "0") >> 20 : 0;
    }
    return all << 20;
  }

  private static long megabytes(SparkConf conf, String key, String otherwise) {
    return JavaUtils.byteStringAsMb(conf.get(key, otherwise));
  }
}
