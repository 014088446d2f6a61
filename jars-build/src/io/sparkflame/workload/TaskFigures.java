package io.sparkflame.workload;

import io.sparkflame.util.Json;
import java.util.Map;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.TaskInfo;

/** The metrics of one task, or their sums over several. */
final class TaskFigures {
  private static final String[] NAMES = {
    "wall_us",
    "cpu_us",
    "gc_us",
    "deserialize_us",
    "fetch_wait_us",
    "records_read",
    "bytes_read",
    "records_written",
    "bytes_written",
    "spilled_bytes",
    "result_bytes",
    "occupied_us"
  };

  final long id;
  final String executor;

  /** No task had run on its core before, so it also warmed its executor up. */
  boolean isFirst;

  private final long[] values;
  private long tasks;

  /** A sum of no tasks yet. */
  TaskFigures() {
    id = -1;
    executor = null;
    values = new long[NAMES.length];
  }

  TaskFigures(TaskInfo info, TaskMetrics metrics) {
    id = info.taskId();
    executor = info.executorId();
    values =
        new long[] {
          (metrics.executorRunTime() + metrics.executorDeserializeTime()) * 1000,
          (metrics.executorCpuTime() + metrics.executorDeserializeCpuTime()) / 1000,
          metrics.jvmGCTime() * 1000,
          metrics.executorDeserializeTime() * 1000,
          metrics.shuffleReadMetrics().fetchWaitTime() * 1000,
          metrics.inputMetrics().recordsRead() + metrics.shuffleReadMetrics().recordsRead(),
          metrics.inputMetrics().bytesRead() + metrics.shuffleReadMetrics().totalBytesRead(),
          metrics.outputMetrics().recordsWritten() + metrics.shuffleWriteMetrics().recordsWritten(),
          metrics.outputMetrics().bytesWritten() + metrics.shuffleWriteMetrics().bytesWritten(),
          metrics.diskBytesSpilled(),
          metrics.resultSize(),
          Math.max(0, info.finishTime() - info.launchTime()) * 1000
        };
  }

  long wall() {
    return values[0];
  }

  void add(TaskFigures task) {
    tasks++;
    for (int index = 0; index < values.length; index++) {
      values[index] += task.values[index];
    }
  }

  Map<String, Object> toJson() {
    Map<String, Object> json =
        executor == null
            ? Json.object("tasks", tasks)
            : Json.object("task", id, "executor", executor);
    if (isFirst) {
      json.put("first", true);
    }
    for (int index = 0; index < values.length; index++) {
      if (values[index] != 0) {
        json.put(NAMES[index], values[index]);
      }
    }
    return json;
  }
}
