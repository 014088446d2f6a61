import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;

/**
 * Alternates between two halves, 100 frames deep and among 100 idle threads, and times both. Takes
 * the workload's name and its seconds.
 */
public final class Timed {
  private static final int ROUNDS = 500;
  private static long sum = 1;
  private static long hot;
  private static long all;
  private static long lost;
  private static long quickest = Long.MAX_VALUE;
  private static long batches;

  private Timed() {}

  /** Small enough to be inlined, and so never at a safepoint. */
  private static long inlined(long value) {
    return value / (value >>> 40 | 3) * 0x9E3779B97F4A7C15L + 1;
  }

  /** The benchmark forbids inlining these two. */
  private static long called(long value) {
    long result = value;
    for (int round = 0; round < ROUNDS; round++) {
      result = result / (result >>> 41 | 5) * 0x9E3779B97F4A7C15L + 3;
    }
    return result;
  }

  private static long other(long value) {
    long result = value;
    for (int round = 0; round < ROUNDS / 2; round++) {
      result = result / (result >>> 42 | 7) * 0x9E3779B97F4A7C15L + 5;
    }
    return result;
  }

  private static void batch(boolean inlines) {
    long start = System.nanoTime();
    long value = sum;
    for (int round = 0; round < (inlines ? 4 * ROUNDS : 4); round++) {
      value = inlines ? inlined(value) : called(value);
    }
    long middle = System.nanoTime();
    for (int round = 0; round < 4; round++) {
      value = other(value);
    }
    sum = value;
    long took = System.nanoTime() - start;
    hot += middle - start;
    all += took;
    batches++;
    // A batch that takes twice the quickest was interrupted.
    quickest = Math.min(quickest, took);
    lost += took > 2 * quickest ? took - quickest : 0;
  }

  private static void descend(int depth, boolean inlines, long seconds) {
    if (depth > 0) {
      descend(depth - 1, inlines, seconds);
      return;
    }
    for (long until = System.nanoTime() + seconds * 1_000_000_000; System.nanoTime() < until; ) {
      batch(inlines);
    }
  }

  /** Of every other thread, and of child processes. */
  private static long othersCpu() {
    long children =
        ProcessHandle.current()
            .descendants()
            .mapToLong(
                child ->
                    child.info().totalCpuDuration().map(java.time.Duration::toNanos).orElse(0L))
            .sum();
    return children
        + ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime()
        - ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  public static void main(String[] arguments) {
    for (int count = 0; count < 100; count++) {
      Thread idle =
          new Thread(
              () -> {
                while (true) {
                  LockSupport.park();
                }
              });
      idle.setDaemon(true);
      idle.start();
    }
    boolean inlines = arguments[0].equals("inlined");
    othersCpu();
    warmUp(inlines);
    hot = all = lost = batches = 0;
    long others = othersCpu();
    descend(100, inlines, Long.parseLong(arguments[1]));
    System.out.printf(
        Locale.ROOT,
        "{\"hot\": %f, \"lost\": %f, \"others\": %f, \"batches\": %d}%n",
        (double) hot / all,
        (double) lost / all,
        (double) (othersCpu() - others) / all,
        batches);
  }

  private static void warmUp(boolean inlines) {
    descend(100, inlines, 3);
  }
}
