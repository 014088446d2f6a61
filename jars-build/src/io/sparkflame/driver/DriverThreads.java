package io.sparkflame.driver;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.spark.TaskThreads;
import io.sparkflame.threads.ThreadSampler;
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

  public static ThreadSampler sample(
      SparkContext context, Settings settings, boolean isAttached, Log log) {
    return new ThreadSampler(settings, labels(context), isAttached, TaskThreads::matches, log);
  }
}
