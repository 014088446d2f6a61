package io.sparkflame.executor;

import io.sparkflame.session.Errand;
import io.sparkflame.spark.Reflect;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.Executor;
import org.apache.spark.executor.ExecutorSource;
import org.apache.spark.executor.TaskMetrics;

/**
 * Follows tasks where no hook announces them. Tasks that come and go between two polls show only in
 * the executor's counters; their time goes to the short tasks that were seen.
 */
final class Poller {
  private static final long SHORT_TASK = TimeUnit.MILLISECONDS.toNanos(150);

  private final TaskTracker tracker;

  /** The profiler's own tasks are followed too, with no tracked task. */
  private final Map<Executor.TaskRunner, TrackedTask> followed = new HashMap<>();

  private ExecutorSource counters;
  private long explainedMillis;
  private long unexplainedBefore;
  private long firstPoll;

  Poller(TaskTracker tracker) {
    this.tracker = tracker;
  }

  void notice(Executor.TaskRunner runner) {
    if (!followed.containsKey(runner)) {
      boolean isOwn = runner.taskDescription().properties().getProperty(Errand.OWN_JOB) != null;
      followed.put(runner, isOwn ? null : tracker.track(runner));
    }
  }

  void follow(Executor executor) throws ReflectiveOperationException {
    if (counters == null) {
      counters = (ExecutorSource) Reflect.field(executor, "executorSource");
      explainedMillis = countedMillis();
      firstPoll = System.nanoTime();
    }
    long counted = countedMillis();
    TrackedTask shortTask = null;
    Iterator<Map.Entry<Executor.TaskRunner, TrackedTask>> entries = followed.entrySet().iterator();
    while (entries.hasNext()) {
      Map.Entry<Executor.TaskRunner, TrackedTask> entry = entries.next();
      TrackedTask task = entry.getValue();
      boolean finished = entry.getKey().isFinished();
      TaskContext context = entry.getKey().task() == null ? null : entry.getKey().task().context();
      if (task != null && task.context == null && context != null) {
        tracker.describe(task, context, entry.getKey());
      }
      if (finished) {
        entries.remove();
        end(task, context);
        shortTask = task != null && task.wall() < SHORT_TASK ? task : shortTask;
      }
    }
    // A task is counted a moment before it is finished, so only a lasting gap is believed.
    long unseen = Math.min(unexplainedBefore, counted - explainedMillis);
    if (shortTask != null && unseen > 0) {
      shortTask.standFor(TimeUnit.MILLISECONDS.toNanos(unseen));
      explainedMillis += unseen;
    }
    unexplainedBefore = counted - explainedMillis;
  }

  private void end(TrackedTask task, TaskContext context) {
    boolean succeeded = context != null && !context.isFailed() && !context.isInterrupted();
    if (succeeded) {
      TaskMetrics metrics = context.taskMetrics();
      explainedMillis += metrics.executorRunTime() + metrics.executorDeserializeTime();
    }
    if (task != null) {
      // Spark's figure for a task that was already running includes time that nobody sampled.
      if (task.start - firstPoll < 0) {
        task.context = null;
      }
      task.end(succeeded);
    }
  }

  private long countedMillis() {
    return counters.METRIC_RUN_TIME().getCount() + counters.METRIC_DESERIALIZE_TIME().getCount();
  }
}
