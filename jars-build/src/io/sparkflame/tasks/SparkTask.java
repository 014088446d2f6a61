package io.sparkflame.tasks;

import io.sparkflame.accounting.Clock;
import io.sparkflame.accounting.TrackedTask;
import io.sparkflame.accounting.WorkerLink;
import io.sparkflame.model.Labels;
import io.sparkflame.spark.StageDetails;
import io.sparkflame.spark.WorkerSockets;
import io.sparkflame.util.Log;
import io.sparkflame.wire.Message;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;

/** A tracked task, with what only Spark can say of it. */
final class SparkTask extends TrackedTask {
  /** Null before the task is deserialised, and after its end. */
  volatile TaskContext context;

  /** Whether the plugin's hook has told the engine of its thread. */
  volatile boolean isAnnounced;

  // Used by the sampler's thread alone.
  boolean wasSampled;
  boolean isFollowed;
  private volatile WorkerSockets sockets;
  private boolean hidesWorkers;

  SparkTask(long id, int stage, long threadId, Labels labels) {
    super(id, stage, threadId, labels, Clock.REAL);
  }

  /** Spark's own figures are the better ones: they include the time before the task was noticed. */
  void end(boolean succeeded) {
    TaskMetrics metrics = context == null ? null : context.taskMetrics();
    boolean hasMetrics = metrics != null && (succeeded || metrics.executorRunTime() > 0);
    long cpu = hasMetrics ? metrics.executorCpuTime() + metrics.executorDeserializeCpuTime() : 0;
    context = null;
    sockets = null;
    end(
        hasMetrics
            ? (metrics.executorRunTime() + metrics.executorDeserializeTime()) * 1_000_000
            : wall(),
        cpu == 0 ? cpu() : cpu);
  }

  /** One running task speaks for its stage. Without it, the driver learns when a task ends. */
  void addMetricsInUse(Message message) {
    TaskContext running = context;
    if (running != null && !message.metricsInUse.containsKey(stage)) {
      Log.silent()
          .guard(
              "read a task's metrics",
              () -> message.addMetricsInUse(stage, StageDetails.metricIds(running)));
    }
  }

  /**
   * Adds the Python workers that it has started since the last call. A failure costs only this
   * task's.
   */
  void findWorkers(Log log) {
    TaskContext running = context;
    if (running != null && !hidesWorkers) {
      hidesWorkers =
          !log.guard(
              "see a task's workers",
              () -> {
                WorkerSockets known = sockets;
                known = known == null ? new WorkerSockets(running) : known;
                sockets = known;
                known.findNew(
                    (port, feeder) -> links.add(new WorkerLink(System.nanoTime(), port, feeder)));
              });
    }
  }
}
