package io.sparkflame.tasks;

import io.sparkflame.spark.OwnJobs;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.Executor;

/** Follows tasks where no hook announces them. The driver adds those that it never sees. */
final class TaskPoller {
  private final TaskTracker tracker;

  /** The profiler's own tasks are followed too, with no tracked task. */
  private final Map<Executor.TaskRunner, SparkTask> followed = new HashMap<>();

  private Long firstPoll;

  TaskPoller(TaskTracker tracker) {
    this.tracker = tracker;
  }

  void notice(Executor.TaskRunner runner) {
    if (!followed.containsKey(runner)) {
      boolean isOwn = runner.taskDescription().properties().getProperty(OwnJobs.PROPERTY) != null;
      followed.put(runner, isOwn ? null : tracker.track(runner));
    }
  }

  void follow() {
    firstPoll = firstPoll == null ? System.nanoTime() : firstPoll;
    followed.entrySet().removeIf(entry -> update(entry.getKey(), entry.getValue()));
  }

  /** Tells whether the task has ended. */
  private boolean update(Executor.TaskRunner runner, SparkTask task) {
    boolean finished = runner.isFinished();
    TaskContext context = runner.task() == null ? null : runner.task().context();
    if (task != null && task.context == null && context != null) {
      tracker.describe(task, context, runner);
    }
    if (task != null && finished) {
      // Spark's figure for a task that was already running includes time that nobody sampled.
      if (task.start - firstPoll < 0) {
        task.context = null;
      }
      task.end(context != null && !context.isFailed() && !context.isInterrupted());
    }
    return finished;
  }
}
