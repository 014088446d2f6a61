package io.sparkflame.driver;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.sampling.BusyThreadSampler;
import org.apache.spark.SparkContext;

/** How the driver's own threads are sampled. */
public final class DriverThreads {
  private DriverThreads() {}

  public static Labels labels(SparkContext context) {
    return Labels.NONE
        .with(Label.ROLE, "driver")
        .with(Label.EXECUTOR, "driver")
        .with(Label.HOST, context.conf().get("spark.driver.host"));
  }

  public static BusyThreadSampler sample(SparkContext context, Settings settings, Log log) {
    return new BusyThreadSampler(settings, labels(context), DriverThreads::worksForTasks, log);
  }

  /** In local mode, the tasks share the driver's JVM, and are sampled as an executor's. */
  private static boolean worksForTasks(String thread) {
    return thread.startsWith("Executor task ") || thread.startsWith("stdout writer for");
  }
}
