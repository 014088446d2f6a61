package io.sparkflame.driver;

import org.apache.spark.Resubmitted$;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/** Tells the roster what the scheduler does. */
final class SchedulerEvents extends SparkListener {
  private final Roster roster;

  SchedulerEvents(Roster roster) {
    this.roster = roster;
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    roster.added(event.executorId());
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    roster.removed(event.executorId());
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    roster.taskStarted(event.taskInfo().executorId());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    // Spark ends a task a second time when its output is lost.
    if (event.reason() == Resubmitted$.MODULE$) {
      return;
    }
    TaskMetrics metrics = event.taskMetrics();
    long millis =
        metrics != null
            ? metrics.executorRunTime() + metrics.executorDeserializeTime()
            : Math.max(0, event.taskInfo().finishTime() - event.taskInfo().launchTime());
    roster.taskEnded(event.taskInfo().executorId(), event.stageId(), millis);
  }
}
