package io.sparkflame.memory;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Adds up some Python processes and all that they have started, but for this JVM. */
final class PythonSizes {
  private static final int MAX_PROCESSES = 500;

  final Set<Long> roots = new HashSet<>();

  /** With the highest spike since the look before. */
  long total;

  long largest;
  Map<Long, ProcessSize> processes = new HashMap<>();

  private final long jvm;
  private final Map<Long, Long> reportedPeaks = new HashMap<>();

  PythonSizes(long jvm) {
    this.jvm = jvm;
  }

  /**
   * A process knows of spikes that came and went between two looks, and may end before the next.
   */
  void notePeak(long pid, long peak) {
    reportedPeaks.merge(pid, peak, Math::max);
  }

  long sizeOf(long pid) {
    return processes.containsKey(pid) ? processes.get(pid).resident : 0;
  }

  void look() {
    Map<Long, ProcessSize> before = processes;
    processes = new HashMap<>();
    total = 0;
    for (Deque<Long> open = new ArrayDeque<>(roots); !open.isEmpty(); ) {
      long pid = open.poll();
      if (pid != jvm && processes.size() < MAX_PROCESSES && !processes.containsKey(pid)) {
        ProcessSize now = new ProcessSize(pid);
        boolean hasNewHigh =
            before.containsKey(pid) && now.highestResident > before.get(pid).highestResident;
        notePeak(pid, hasNewHigh ? now.highestResident : now.resident);
        total += now.resident;
        processes.put(pid, now);
        open.addAll(ProcessSize.childrenOf(pid, pid));
      }
    }
    roots.removeIf(pid -> sizeOf(pid) == 0);
    largest = 0;
    long now = total;
    long earlier = before.values().stream().mapToLong(each -> each.resident).sum();
    for (Map.Entry<Long, Long> peak : reportedPeaks.entrySet()) {
      largest = Math.max(largest, peak.getValue());
      // The others may have grown only once this one had shrunk.
      ProcessSize own = before.get(peak.getKey());
      long others =
          Math.min(now - sizeOf(peak.getKey()), earlier - (own == null ? 0 : own.resident));
      total = Math.max(total, peak.getValue() + others);
    }
    reportedPeaks.clear();
  }
}
