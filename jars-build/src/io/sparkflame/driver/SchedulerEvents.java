package io.sparkflame.driver;

import io.sparkflame.core.Log;
import io.sparkflame.spark.Reflect;
import io.sparkflame.spark.TaskEnds;
import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/** Tells the roster what the scheduler does. */
final class SchedulerEvents extends SparkListener {
  private static final String END_TAG = "sparkflame-end-";

  private final Roster roster;
  private final Consumer<String> onMark;
  private final Log log;

  SchedulerEvents(Roster roster, Consumer<String> onMark, Log log) {
    this.onMark = onMark;
    this.log = log;
    this.roster = roster;
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    roster.added(event.executorId());
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    roster.removed(event.executorId(), String.valueOf(event.reason()));
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    roster.taskStarted(event.taskInfo().executorId());
    Batching.afterTaskLaunchedAt(event.taskInfo().launchTime());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    if (!TaskEnds.isRepeat(event)) {
      roster.taskEnded(event.taskInfo().executorId(), event.stageId(), TaskEnds.millis(event));
    }
  }

  /** A Connect client says that its recording has ended by running a query with a tag. */
  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event.getClass().getName().endsWith(".SparkListenerSQLExecutionStart")) {
      log.guard(
          "read a query's tags",
          () -> {
            for (String tag : Reflect.elements(Reflect.call(event, "jobTags"), String.class)) {
              if (tag.contains(END_TAG)) {
                onMark.accept(tag.substring(tag.indexOf(END_TAG)));
              }
            }
          });
    }
  }
}
