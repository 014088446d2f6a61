package io.sparkflame.spark;

import java.util.concurrent.TimeoutException;
import org.apache.spark.Resubmitted$;
import org.apache.spark.SparkContext;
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

  /** Lets the listeners catch up, for a moment. */
  public static void awaitDelivery(SparkContext context) {
    try {
      context.listenerBus().waitUntilEmpty(500);
    } catch (TimeoutException behind) {
      // Events that are still queued only make the profiler expect less.
    }
  }
}
