package shares;

import java.util.Random;
import org.apache.spark.TaskContext;

/** Two methods that take turns, and time themselves. */
public final class Halves {
  private static volatile long sink;

  private Halves() {}

  /** Returns the task's id and each half's seconds, as JSON. */
  public static String run(long seed, double seconds) {
    Random dice = new Random(seed);
    long inFirst = 0;
    long inSecond = 0;
    while (inFirst + inSecond < seconds * 1e9) {
      long start = System.nanoTime();
      first(dice.nextInt(500_000));
      long middle = System.nanoTime();
      second(dice.nextInt(1_000_000));
      inFirst += middle - start;
      inSecond += System.nanoTime() - middle;
    }
    return "["
        + TaskContext.get().taskAttemptId()
        + ","
        + inFirst / 1e9
        + ","
        + inSecond / 1e9
        + "]";
  }

  private static void first(int steps) {
    long value = sink;
    for (int step = 0; step < steps; step++) {
      value = value * 31 + (value >>> 7);
    }
    sink = value;
  }

  private static void second(int steps) {
    long value = sink;
    for (int step = 0; step < steps; step++) {
      value = value * 37 + (value >>> 5);
    }
    sink = value;
  }
}
