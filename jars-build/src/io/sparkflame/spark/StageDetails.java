package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListenerExecutorMetricsUpdate;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.storage.RDDInfo;
import scala.Tuple4;

/**
 * What tells which part of a plan a stage runs. These lists' types differ between Scala versions.
 */
public final class StageDetails {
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

  /** The same from a heartbeat, by stage, for the stages that are wanted. */
  public static Map<Integer, List<Long>> metricIds(
      SparkListenerExecutorMetricsUpdate heartbeat, IntPredicate isWanted)
      throws ReflectiveOperationException {
    Map<Integer, List<Long>> byStage = new HashMap<>();
    for (Tuple4<?, ?, ?, ?> task :
        Reflect.elements(Reflect.call(heartbeat, "accumUpdates"), Tuple4.class)) {
      if (isWanted.test((Integer) task._2())) {
        byStage
            .computeIfAbsent((Integer) task._2(), stage -> new ArrayList<>())
            .addAll(idsOf(task._4()));
      }
    }
    return byStage;
  }

  private static List<Long> idsOf(Object accumulables) throws ReflectiveOperationException {
    return Reflect.elements(accumulables, AccumulableInfo.class).stream()
        .filter(each -> each.name().isEmpty() || !each.name().get().startsWith("internal."))
        .map(AccumulableInfo::id)
        .collect(Collectors.toList());
  }
}
