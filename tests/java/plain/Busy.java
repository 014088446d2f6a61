package plain;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** A program with no Spark in it. It runs the named loads until its input ends. */
public final class Busy {
  private static final Object LEDGER = new Object();
  private static volatile Object escaped;
  private static volatile long sink;

  private Busy() {}

  public static void main(String[] loads) throws IOException {
    for (String load : loads) {
      Thread thread =
          new Thread(
              () -> {
                while (true) {
                  run(load);
                }
              },
              load + " thread");
      thread.setDaemon(true);
      thread.start();
    }
    System.out.println("running");
    while (System.in.read() >= 0) {
      continue;
    }
    System.out.println("ended");
    System.exit(5);
  }

  private static long mix(long value) {
    return (value ^ value >>> 7) * 31 / (value | 3) + value * 37;
  }

  private static void run(String load) {
    if (load.equals("spin")) {
      spin(10);
    } else if (load.equals("inline")) {
      long value = sink;
      for (int step = 0; step < 100_000; step++) {
        value = mix(value);
      }
      sink = value;
    } else if (load.equals("allocate")) {
      makeBuffers();
      escaped = new long[4];
      spin(1);
    } else if (load.equals("hold")) {
      synchronized (LEDGER) {
        LockSupport.parkNanos(40_000_000);
      }
      LockSupport.parkNanos(1_000_000);
    } else {
      waitForLedger();
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static void spin(long millis) {
    long sum = 1;
    for (long until = System.nanoTime() + millis * 1_000_000; System.nanoTime() < until; ) {
      for (int round = 0; round < 10_000; round++) {
        sum = Long.rotateLeft(sum * 31, 7);
      }
    }
    sink = sum;
  }

  private static void makeBuffers() {
    for (int count = 0; count < 100; count++) {
      escaped = new byte[4096];
    }
  }

  private static void waitForLedger() {
    synchronized (LEDGER) {
      sink++;
    }
  }
}
