package io.sparkflame.executor;

import io.sparkflame.python.WorkerReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The Python workers of one task, as they reported. A worker's slot is its place in the order in
 * which the task started them, so a chain's upstream worker has the lower slot.
 */
final class TaskWorkers {
  static final int UNPLACED = -1;

  static final class Worker {
    final List<WorkerReport> reports = new ArrayList<>();
    final long pid;
    final int port;
    int slot = UNPLACED;
    long from = Long.MAX_VALUE;
    long to = Long.MIN_VALUE;
    boolean ended;

    Worker(WorkerReport first) {
      pid = Long.parseLong(first.worker.split("\\.")[0]);
      port = first.port;
    }

    long distanceFrom(long time) {
      return Math.max(0, Math.max(from - time, time - to));
    }

    boolean isHeldUpAt(long time) {
      return reports.stream()
          .anyMatch(report -> report.from <= time && time <= report.to && report.isHeldUp());
    }
  }

  final Map<String, Worker> workers = new LinkedHashMap<>();

  /** When the latest report came, by {@link System#nanoTime}. */
  long lastHeard;

  void add(WorkerReport report) {
    Worker worker = workers.computeIfAbsent(report.worker, key -> new Worker(report));
    worker.reports.add(report);
    worker.from = Math.min(worker.from, report.from);
    worker.to = Math.max(worker.to, report.to);
    worker.ended |= report.last;
    lastHeard = System.nanoTime();
  }

  /** Whether every worker has reported up to that time. */
  boolean cover(long time) {
    return !workers.isEmpty()
        && workers.values().stream().allMatch(worker -> worker.ended || worker.to >= time);
  }

  void forgetBefore(long time) {
    workers.values().forEach(worker -> worker.reports.removeIf(report -> report.to < time));
  }

  /** Matches workers to links by port; returns false if it had to go by their order instead. */
  boolean place(List<WorkerLink> links) {
    Set<Integer> taken = new HashSet<>();
    List<Worker> unplaced = new ArrayList<>();
    for (Worker worker : workers.values()) {
      if (worker.slot == UNPLACED) {
        unplaced.add(worker);
      }
      taken.add(worker.slot);
    }
    unplaced.sort(Comparator.comparingLong(worker -> worker.pid));
    boolean certain = true;
    for (Worker worker : unplaced) {
      for (int slot = 0; slot < links.size() && worker.slot == UNPLACED; slot++) {
        if (links.get(slot).port == worker.port && taken.add(slot)) {
          worker.slot = slot;
          certain &= worker.port != 0 || links.size() == 1;
        }
      }
    }
    return certain;
  }

  /**
   * The slot that a thread dealt with at that time, in its reader at that depth. A feeder reads
   * only from workers upstream of its own, that is, below its own slot.
   */
  int slotAt(long time, int depth, int below, boolean haveFeeders) {
    List<Worker> candidates = new ArrayList<>();
    for (Worker worker : workers.values()) {
      if (worker.slot != UNPLACED && worker.slot < below) {
        candidates.add(worker);
      }
    }
    // With feeders, a join's other side runs ahead until its output is full: nobody waits for it.
    candidates.sort(
        Comparator.<Worker>comparingLong(worker -> worker.distanceFrom(time))
            .thenComparing(worker -> haveFeeders && worker.isHeldUpAt(time))
            .thenComparing(worker -> -worker.slot));
    if (depth >= candidates.size()) {
      return UNPLACED;
    }
    long atWork = candidates.stream().filter(worker -> worker.distanceFrom(time) == 0).count();
    if (depth >= atWork) {
      // Too few were seen at work, so the nearest in time make up the chain.
      candidates = candidates.subList(0, depth + 1);
      candidates.sort(Comparator.comparing(worker -> -worker.slot));
    }
    return candidates.get(depth).slot;
  }
}
