package io.sparkflame.accounting;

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
public final class TaskWorkers {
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
      pid = first.pid();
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

  public final Map<String, Worker> workers = new LinkedHashMap<>();

  /** When the latest report came. */
  public long lastHeard;

  public void add(WorkerReport report, long now) {
    Worker worker = workers.computeIfAbsent(report.worker, key -> new Worker(report));
    worker.reports.add(report);
    worker.from = Math.min(worker.from, report.from);
    worker.to = Math.max(worker.to, report.to);
    worker.ended |= report.last;
    lastHeard = now;
  }

  /** Whether every worker has reported up to that time. */
  public boolean cover(long time) {
    return !workers.isEmpty()
        && workers.values().stream().allMatch(worker -> worker.ended || worker.to >= time);
  }

  public void forgetBefore(long time) {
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
   * Spark 3.5: the slot that a thread read from at that time. It is the newest below that limit
   * whose worker had not ended; a join's other side runs ahead until its output is full.
   */
  int newestSlotAt(long time, int below) {
    Set<Integer> passedOver = new HashSet<>();
    for (Worker worker : workers.values()) {
      if (worker.ended && worker.to < time || worker.isHeldUpAt(time)) {
        passedOver.add(worker.slot);
      }
    }
    int slot = below - 1;
    while (slot >= 0 && passedOver.contains(slot)) {
      slot--;
    }
    return slot < 0 ? below - 1 : slot;
  }

  /** Spark 4: the slot of the reader at that depth, among the workers at work at that time. */
  int nestedSlotAt(long time, int depth) {
    List<Worker> candidates = new ArrayList<>(workers.values());
    candidates.removeIf(worker -> worker.slot == UNPLACED);
    if (depth >= candidates.size()) {
      return UNPLACED;
    }
    candidates.sort(Comparator.comparingLong(worker -> worker.distanceFrom(time)));
    // If too few were seen at work, the nearest in time make up the chain.
    long atWork = candidates.stream().filter(worker -> worker.distanceFrom(time) == 0).count();
    List<Worker> chain = candidates.subList(0, Math.max(depth + 1, (int) atWork));
    chain.sort(Comparator.comparing(worker -> -worker.slot));
    return chain.get(depth).slot;
  }
}
