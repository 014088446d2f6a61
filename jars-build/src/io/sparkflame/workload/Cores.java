package io.sparkflame.workload;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;

/** How many tasks the cluster can run at once, and which executors are new. Not thread-safe. */
final class Cores {
  /** Counting goes through all executors, under a lock of the scheduler's. */
  private static final long FRESH_NANOS = 500_000_000;

  private static final int MAX_NEW = 10_000;

  private final SparkContext context;

  /** By executor: how many of its cores have yet to start their first task. */
  private final Map<String, Integer> unused = new HashMap<>();

  private int count;
  private long countedAt;

  Cores(SparkContext context) {
    this.context = context;
  }

  int now() {
    if (count == 0 || System.nanoTime() - countedAt > FRESH_NANOS) {
      int counted =
          context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
      // The listener may hear of the last tasks only when their executors are gone.
      count = counted == 0 ? count : counted;
      countedAt = System.nanoTime();
    }
    return count;
  }

  void added(String executor, int cores) {
    countedAt = System.nanoTime() - 2 * FRESH_NANOS;
    if (unused.size() < MAX_NEW) {
      unused.put(executor, cores);
    }
  }

  /** Call it for each task that starts. Returns whether it is the first on its core. */
  boolean isFirstOn(String executor) {
    boolean isFirst = unused.containsKey(executor);
    unused.computeIfPresent(executor, (key, left) -> left > 1 ? left - 1 : null);
    return isFirst;
  }
}
