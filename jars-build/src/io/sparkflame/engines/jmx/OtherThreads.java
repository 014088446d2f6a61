package io.sparkflame.engines.jmx;

import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.KernelThreads;
import io.sparkflame.sampling.Sample;
import io.sparkflame.util.Threads;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The CPU time of the threads that jmx does not sample on an executor, from the kernel's clocks.
 */
public final class OtherThreads {
  private static final long SMALLEST_NANOS = 10_000_000;

  private Map<String, Long> counted = new HashMap<>();

  public OtherThreads() {
    KernelThreads.ids().forEach(id -> counted.put(id, KernelThreads.cpuNanos(id)));
  }

  /** Adds what they have used since the last call, under their names and with no stack. */
  public void addTo(Table table, Window window, Labels process, Predicate<String> isSampled) {
    Map<String, Long> alive = new HashMap<>();
    for (String id : KernelThreads.ids()) {
      long before = counted.getOrDefault(id, 0L);
      long used = KernelThreads.cpuNanos(id) - before;
      alive.put(id, used < SMALLEST_NANOS ? before : before + used);
      String name = used < SMALLEST_NANOS ? "" : KernelThreads.name(id);
      if (!name.isEmpty() && !isSampled.test(name) && !Threads.isProfilers(name)) {
        table
            .at(
                window,
                process.with(Label.THREAD, name).with(Label.STATE, Sample.RUNNING),
                Stack.UNSAMPLED,
                0)
            .add(Metric.CPU, used / 1000);
      }
    }
    counted = alive;
  }
}
