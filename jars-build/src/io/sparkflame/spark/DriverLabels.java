package io.sparkflame.spark;

import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import org.apache.spark.SparkContext;

/** The labels of the driver's own samples. */
public final class DriverLabels {
  private DriverLabels() {}

  public static Labels of(SparkContext context) {
    return Labels.NONE
        .with(Label.ROLE, "driver")
        .with(Label.EXECUTOR, "driver")
        .with(Label.HOST, context.conf().get("spark.driver.host"));
  }
}
