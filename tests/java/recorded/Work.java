package recorded;

/**
 * Allocates a known amount, and then keeps one core busy for as many milliseconds as it is told.
 */
public final class Work {
  private static final int BLOCKS = 500_000;
  private static volatile Object kept;
  private static volatile long sum;

  private Work() {}

  public static void main(String[] arguments) {
    for (int block = 0; block < BLOCKS; block++) {
      kept = new byte[1008];
    }
    long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
    while (System.nanoTime() < end) {
      for (int step = 0; step < 100_000; step++) {
        sum += step;
      }
    }
  }
}
