package io.sparkflame.tasks;

import io.sparkflame.model.Labels;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.util.Log;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.Executor;
import org.apache.spark.scheduler.Task;

/**
 * Knows which thread works for which task. The plugin's hooks tell it exactly; it also reads the
 * executor's own list, since a task is deserialised before any hook runs.
 */
public final class TaskTracker {
  private static final Pattern STAGE_IN_NAME = Pattern.compile("in stage (\\d+)");

  private static final long TINY_NANOS = 20_000_000;

  final SparkEnv env;

  /** What the hooks have cost the tasks. */
  final LongAdder hookNanos = new LongAdder();

  /** Null where the plugin's hooks announce the tasks. */
  private final TaskPoller poller;

  private final TaskLabels labels;
  private final Log log;
  private final Map<Long, SparkTask> tasks = new ConcurrentHashMap<>();
  private final Map<Long, SparkTask> startedByThread = new ConcurrentHashMap<>();

  private volatile int stageOfTinyTasks = -1;
  private volatile Executor executor;
  private volatile boolean executorIsHidden;

  public TaskTracker(SparkEnv env, boolean hasHooks, Log log) {
    this.poller = hasHooks ? null : new TaskPoller(this);
    this.env = env;
    this.labels = new TaskLabels(env);
    this.log = log;
  }

  /** The tasks that are not settled yet. Only the sampler removes from it. */
  Collection<SparkTask> tasks() {
    return tasks.values();
  }

  /** Called on the task's thread. */
  SparkTask started() {
    long before = System.nanoTime();
    TaskContext context = TaskContext.get();
    long threadId = Thread.currentThread().getId();
    SparkTask fresh = new SparkTask(context.taskAttemptId(), context.stageId(), threadId, null);
    // Reading the clock is half of what the hooks cost, and Spark's metrics do for a tiny task.
    if (fresh.stage != stageOfTinyTasks) {
      fresh.startClock();
    }
    SparkTask known = tasks.putIfAbsent(fresh.id, fresh);
    SparkTask task = known == null ? fresh : known;
    describe(task, context, runners().get(task.id));
    startedByThread.put(threadId, task);
    hookNanos.add(System.nanoTime() - before);
    return task;
  }

  /** Completes what is known of a task, once it is deserialised. */
  void describe(SparkTask task, TaskContext context, Executor.TaskRunner runner) {
    Object job = runner == null ? null : jobOf(runner);
    task.labels = labels.of(task.stage, job, context.getLocalProperties());
    task.context = context;
  }

  /** Called on the task's thread, also for a task that failed before it could start. */
  public void ended(boolean succeeded) {
    long before = System.nanoTime();
    long threadId = Thread.currentThread().getId();
    SparkTask task = startedByThread.remove(threadId);
    if (task != null) {
      task.end(succeeded);
      stageOfTinyTasks = succeeded && task.wall() < TINY_NANOS ? task.stage : -1;
    } else {
      for (Executor.TaskRunner runner : runners().values()) {
        if (runner.getThreadId() == threadId) {
          track(runner).end(false);
        }
      }
    }
    hookNanos.add(System.nanoTime() - before);
  }

  /** Null once the task has ended and been noticed. */
  Integer stageOf(long task) {
    SparkTask known = tasks.get(task);
    return known == null ? null : known.stage;
  }

  Labels process() {
    return labels.process;
  }

  boolean hasHooks() {
    return poller == null;
  }

  /** Notices the tasks that no hook has announced. */
  void discover() throws ReflectiveOperationException {
    for (Executor.TaskRunner runner : runners().values()) {
      if (runner.getThreadId() >= 0 && !runner.isFinished()) {
        if (hasHooks()) {
          track(runner);
        } else {
          poller.notice(runner);
        }
      }
    }
    if (!hasHooks()) {
      poller.follow();
    }
  }

  SparkTask track(Executor.TaskRunner runner) {
    return tasks.computeIfAbsent(
        runner.taskId(),
        id -> {
          Matcher name = STAGE_IN_NAME.matcher(runner.taskName());
          int stage = name.find() ? Integer.parseInt(name.group(1)) : 0;
          SparkTask task =
              new SparkTask(
                  id,
                  stage,
                  runner.getThreadId(),
                  labels.of(stage, jobOf(runner), runner.taskDescription().properties()));
          task.startClock();
          return task;
        });
  }

  private static Object jobOf(Executor.TaskRunner runner) {
    Task<Object> task = runner.task();
    return task == null || task.jobId().isEmpty() ? null : task.jobId().get();
  }

  private Map<Object, Executor.TaskRunner> runners() {
    if (executor == null && !executorIsHidden) {
      executorIsHidden =
          !log.guard("see tasks before they start", () -> executor = SparkProcess.executor(env));
    }
    return executor == null ? Collections.emptyMap() : executor.runningTasks();
  }
}
