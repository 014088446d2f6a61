package io.sparkflame.spark;

import java.util.concurrent.TimeoutException;
import org.apache.spark.Resubmitted$;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.TaskKilled;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** What the scheduler says of tasks that have ended. */
public final class TaskEnds {
  private TaskEnds() {}

  /** Spark ends a task a second time when its output is lost. */
  public static boolean isRepeat(SparkListenerTaskEnd event) {
    return event.reason() == Resubmitted$.MODULE$;
  }

  /** The task's time; a lost executor sends no metrics. */
  public static long millis(SparkListenerTaskEnd event) {
    TaskMetrics metrics = event.taskMetrics();
    return metrics != null
        ? metrics.executorRunTime() + metrics.executorDeserializeTime()
        : Math.max(0, event.taskInfo().finishTime() - event.taskInfo().launchTime());
  }

  /** Why its work was thrown away, on one line; null if it succeeded or was no longer wanted. */
  public static String error(SparkListenerTaskEnd event) {
    if (!(event.reason() instanceof TaskFailedReason) || event.reason() instanceof TaskKilled) {
      return null;
    }
    String[] lines = wholeError(event).split("\n");
    String error = lines[0];
    // Python's own message follows the indented lines of its traceback.
    for (int index = 1; lines[0].contains("PythonException") && index < lines.length; index++) {
      if (lines[index - 1].startsWith("  ") && lines[index].matches("\\w.*")) {
        error = lines[index];
      }
    }
    return error;
  }

  /** Of a task that failed: Spark's text, with its stack trace. */
  public static String wholeError(SparkListenerTaskEnd event) {
    return ((TaskFailedReason) event.reason()).toErrorString();
  }

  /** Lets the listeners catch up, for a moment. */
  public static void awaitDelivery(SparkContext context) {
    try {
      context.listenerBus().waitUntilEmpty(500);
    } catch (TimeoutException behind) {
      // Events that are still queued only make the profiler expect less.
    }
  }
}
