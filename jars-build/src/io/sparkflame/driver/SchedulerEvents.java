package io.sparkflame.driver;

import io.sparkflame.spark.SqlEvent;
import io.sparkflame.spark.TaskEnds;
import io.sparkflame.util.Log;
import io.sparkflame.workload.WorkloadEvents;
import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/** Passes on what the scheduler does. It is one listener, since Spark times each for each event. */
final class SchedulerEvents extends SparkListener {
  private static final String END_TAG = "sparkflame-end-";

  private final ExecutorTracker executors;
  private final WorkloadEvents workload;
  private final Consumer<String> onMark;
  private final Log log;

  SchedulerEvents(
      ExecutorTracker executors, WorkloadEvents workload, Consumer<String> onMark, Log log) {
    this.workload = workload;
    this.onMark = onMark;
    this.log = log;
    this.executors = executors;
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    executors.added(event.executorId());
    workload.onExecutorAdded(event);
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    executors.removed(event.executorId(), String.valueOf(event.reason()));
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    workload.onStageSubmitted(event);
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    workload.onStageCompleted(event);
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    workload.onTaskStart(event);
    executors.taskStarted(event.taskInfo().executorId());
    ListenerBatching.afterTaskLaunchedAt(event.taskInfo().launchTime());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    workload.onTaskEnd(event);
    if (!TaskEnds.isRepeat(event)) {
      executors.taskEnded(event.taskInfo().executorId(), event.stageId(), TaskEnds.millis(event));
    }
  }

  /** A Connect client says that its recording has ended by running a query with a tag. */
  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    workload.onOtherEvent(event);
    SqlEvent sql = new SqlEvent(event);
    if (sql.kind == SqlEvent.Kind.START) {
      log.guard(
          "read a query's tags",
          () -> {
            for (String tag : sql.tags()) {
              if (tag.contains(END_TAG)) {
                onMark.accept(tag.substring(tag.indexOf(END_TAG)));
              }
            }
          });
    }
  }
}
