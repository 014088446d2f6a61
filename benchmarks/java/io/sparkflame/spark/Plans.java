package io.sparkflame.spark;

import org.apache.spark.sql.execution.SparkPlanInfo;

/** Lets a simulation make a plan with no event of Spark's. */
public final class Plans {
  private Plans() {}

  public static PlanNode of(SparkPlanInfo info) {
    return new PlanNode(info);
  }
}
