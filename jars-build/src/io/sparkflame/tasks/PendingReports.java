package io.sparkflame.tasks;

import io.sparkflame.accounting.Slice;
import io.sparkflame.accounting.TaskWorkers;
import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.python.WorkerHook;
import io.sparkflame.store.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Holds workers' reports until the slices that they belong to are settled. */
final class PendingReports {
  /** A worker writes its last report just after the JVM has its last result. */
  static final long LAST_REPORT = TimeUnit.MILLISECONDS.toNanos(120);

  /** A call that holds the GIL keeps a worker from reporting; it is waited for this long. */
  private static final long LONGEST_SILENCE = TimeUnit.SECONDS.toNanos(120);

  private static final long SILENCE_WITH_NO_WORKER = TimeUnit.SECONDS.toNanos(10);

  private final WorkerHook hook;
  private final Consumer<WorkerReport> onReport;
  private final Map<Long, TaskWorkers> byTask = new HashMap<>();

  private final List<String> jvmOnly = new ArrayList<>();

  private Coverage news = new Coverage();
  private boolean anyWorkerReported;

  PendingReports(WorkerHook hook, Consumer<WorkerReport> onReport) {
    this.hook = hook;
    this.onReport = onReport;
  }

  void read(long now) throws IOException {
    if (hook.channel != null) {
      for (WorkerReport report : hook.channel.read()) {
        byTask.computeIfAbsent(report.task, task -> new TaskWorkers()).add(report, now);
        report.addTo(news, Counter.COST_US);
        onReport.accept(report);
        anyWorkerReported = true;
      }
      byTask.values().removeIf(workers -> now - workers.lastHeard > 2 * LONGEST_SILENCE);
    }
  }

  /** Whether no more reports are to be expected for the slice. */
  boolean areCompleteFor(Slice slice, long now) {
    TaskWorkers workers = byTask.get(slice.task.id);
    if (hook.channel == null || slice.task.links.isEmpty() && !anyWorkerReported) {
      return true;
    }
    if (slice.task.noticedEnd != null) {
      return now - slice.task.noticedEnd > LAST_REPORT;
    }
    return slice.task.links.isEmpty()
        || workers != null && workers.cover(slice.to)
        || now - slice.to > (anyWorkerReported ? LONGEST_SILENCE : SILENCE_WITH_NO_WORKER);
  }

  void lendTo(Slice slice) {
    slice.workers = byTask.getOrDefault(slice.task.id, slice.workers);
  }

  void settled(Slice slice) {
    slice.workers.forgetBefore(slice.to);
    if (slice.last) {
      boolean wasDue = !slice.task.links.isEmpty() && slice.task.wall() > 4 * LAST_REPORT;
      if (wasDue && slice.workers.workers.isEmpty() && hook.channel != null) {
        jvmOnly.add(Long.toString(slice.task.id));
      }
      byTask.remove(slice.task.id);
    }
  }

  void addNewsTo(Coverage coverage) {
    coverage.addAll(news);
    news = new Coverage();
    if (!jvmOnly.isEmpty()) {
      coverage.note("tasks " + Summary.someOf(jvmOnly) + " have JVM frames only");
      jvmOnly.clear();
    }
    boolean shouldHaveReported = coverage.get(Counter.PYTHON_MISSING_US) > LAST_REPORT / 1000;
    if (shouldHaveReported && !anyWorkerReported) {
      coverage.note("Python frames are missing because " + hook.whyMissing);
    }
  }
}
