package io.sparkflame.spark;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.storage.RDDInfo;
import org.apache.spark.util.AccumulatorV2;

/**
 * What tells which part of a plan a stage runs. These lists' types differ between Scala versions.
 */
public final class StageDetails {
  private static final String SQL_METRIC = "org.apache.spark.sql.execution.metric.SQLMetric";

  private StageDetails() {}

  /** The names of the operations that made its RDDs, such as "WholeStageCodegen (2)". */
  public static List<String> scopes(StageInfo stage) throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(stage, "rddInfos"), RDDInfo.class).stream()
        .filter(rdd -> !rdd.scope().isEmpty())
        .map(rdd -> rdd.scope().get().name())
        .collect(Collectors.toList());
  }

  /** The ids of the SQL metrics and other accumulators that the task reported. */
  public static List<Long> metricIds(TaskInfo task) throws ReflectiveOperationException {
    return idsOf(Reflect.call(task, "accumulables"));
  }

  /** The same on the executor, for a running task. Only Spark's own accumulators are asked. */
  public static List<Long> metricIds(TaskContext task) throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(task.taskMetrics(), "accumulators"), AccumulatorV2.class)
        .stream()
        .filter(each -> each.getClass().getName().equals(SQL_METRIC) && !each.isZero())
        .map(each -> each.id())
        .collect(Collectors.toList());
  }

  /** The totals so far of the numeric accumulators that the stage's tasks reported, by id. */
  public static Map<Long, Long> metricValues(StageInfo stage) throws ReflectiveOperationException {
    Map<Long, Long> values = new HashMap<>();
    Object all = Reflect.call(Reflect.call(stage, "accumulables"), "values");
    for (AccumulableInfo each : Reflect.elements(all, AccumulableInfo.class)) {
      if (each.value().isDefined() && each.value().get() instanceof Long) {
        values.put(each.id(), (Long) each.value().get());
      }
    }
    return values;
  }

  private static List<Long> idsOf(Object accumulables) throws ReflectiveOperationException {
    return Reflect.elements(accumulables, AccumulableInfo.class).stream()
        .filter(each -> each.name().isEmpty() || !each.name().get().startsWith("internal."))
        .map(AccumulableInfo::id)
        .collect(Collectors.toList());
  }
}
