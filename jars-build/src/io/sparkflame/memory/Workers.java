package io.sparkflame.memory;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.WorkloadRecords;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** An executor's Python workers. Only the largest are told of, and only as they change. */
final class Workers {
  private static final int MOST_IN_REPORT = 3;
  private static final int PID_BITS = 22;

  private final String executor;
  private final Map<Long, WorkerHistory> byPid = new HashMap<>();

  Workers(String executor) {
    this.executor = executor;
  }

  /** Tells whether the worker is a new one. */
  boolean add(WorkerReport report, Integer stage) {
    boolean isNew = !byPid.containsKey(report.pid());
    byPid.computeIfAbsent(report.pid(), WorkerHistory::new).add(report, stage);
    return isNew;
  }

  void update(Map<Long, ProcessSize> running) {
    byPid.forEach((pid, worker) -> worker.update(running.get(pid)));
    byPid.values().removeIf(worker -> worker.hasEnded && !worker.hasNews(true));
  }

  void addTo(WorkloadRecords records, boolean isLast) {
    byPid.values().stream()
        .filter(worker -> worker.hasNews(isLast))
        .sorted(Comparator.comparingLong(worker -> -worker.peak))
        .limit(MOST_IN_REPORT)
        .forEach(
            worker -> {
              long id = (executor.hashCode() & 0x7fffffffL) << PID_BITS | worker.pid;
              records.put(WorkloadRecords.Kind.WORKERS, id, worker.peak, worker.tell(id, executor));
            });
    byPid.values().removeIf(worker -> worker.hasEnded);
  }
}
