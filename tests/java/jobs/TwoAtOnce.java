package jobs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

import org.apache.spark.api.java.JavaSparkContext;
/** Two jobs whose tasks share the executors' threads, each with a method of its own. */
public final class TwoAtOnce {
  private static volatile Object escaped;

  private TwoAtOnce() {}

  static long left(int millis) {
    long sum = 1;
    for (long until = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < until; ) {
      for (int round = 0; round < 1000; round++) { sum = Long.rotateLeft(sum * 31, 7); }
    }
    return sum;
  }

  static long right(int millis) {
    long sum = 1;
    for (long until = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < until; ) {
      for (int round = 0; round < 1000; round++) { sum = Long.rotateLeft(sum * 33, 5); }
      escaped = new byte[512];
    }
    return sum;
  }

  public static void run(JavaSparkContext context) throws InterruptedException {
    List<Thread> jobs = new ArrayList<>();
    for (String side : Arrays.asList("left", "right")) {
      jobs.add(new Thread(() -> {
        context.setJobDescription(side);
        context.setLocalProperty("spark.scheduler.pool", side);
        context.parallelize(Collections.nCopies(20, 500), 20)
            .map(millis -> side.equals("left") ? left(millis) : right(millis)).count();
      }));
    }
    jobs.forEach(Thread::start);
    for (Thread job : jobs) { job.join(); }
  }
}
