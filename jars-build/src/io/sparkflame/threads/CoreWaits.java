package io.sparkflame.threads;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/** A busy thread's wall time also has its waits for a core, which the kernel counts. */
public final class CoreWaits {
  private final LongFunction<long[]> schedulerTimes;
  private Map<Long, long[]> earlier = new HashMap<>();

  /** Takes a look-up of how long a thread has run and waited; both are zero once it has ended. */
  public CoreWaits(LongFunction<long[]> schedulerTimes) {
    this.schedulerTimes = schedulerTimes;
  }

  /** Since the last call. A thread that has ended is taken to have waited as the others did. */
  public Map<Long, Double> wallPerCpu(Set<Long> threads) {
    Map<Long, long[]> current = new HashMap<>();
    Map<Long, Double> ratios = new HashMap<>();
    double allRan = 0;
    double allWaited = 0;
    for (long thread : threads) {
      long[] before = earlier.getOrDefault(thread, new long[2]);
      long[] now = schedulerTimes.apply(thread);
      current.put(thread, now);
      if (now[0] > before[0]) {
        ratios.put(thread, 1 + (double) (now[1] - before[1]) / (now[0] - before[0]));
        allRan += now[0] - before[0];
        allWaited += now[1] - before[1];
      }
    }
    earlier = current;
    for (long thread : threads) {
      ratios.putIfAbsent(thread, 1 + allWaited / Math.max(1, allRan));
    }
    return ratios;
  }
}
