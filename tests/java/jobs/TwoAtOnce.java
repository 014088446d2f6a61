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
      for (int round = 0; round < 1000; round++) {
        sum = Long.rotateLeft(sum * 31, 7);
      }
    }
    return sum;
  }

  static long right(int millis) {
    long sum = 1;
    for (long until = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < until; ) {
      for (int round = 0; round < 1000; round++) {
        sum = Long.rotateLeft(sum * 33, 5);
      }
      escaped = new byte[512];
    }
    return sum;
  }

  public static void run(JavaSparkContext context) throws InterruptedException {
    // An executor's first tasks spend seconds on loading classes.
    context.parallelize(Collections.nCopies(4, 1), 4).map(millis -> millis).count();
    List<Thread> jobs = new ArrayList<>();
    for (String side : Arrays.asList("left", "right")) {
      jobs.add(
          new Thread(
              () -> {
                context.setJobDescription(side);
                context.setLocalProperty("spark.scheduler.pool", side);
                // With one task at a time on the left, the right fills the slot beside it.
                int tasks = side.equals("left") ? 1 : 36;
                for (int job = 0; job < (side.equals("left") ? 8 : 1); job++) {
                  context
                      .parallelize(Collections.nCopies(tasks, 500), tasks)
                      .map(millis -> side.equals("left") ? left(millis) : right(millis))
                      .count();
                }
              }));
    }
    jobs.forEach(Thread::start);
    for (Thread job : jobs) {
      job.join();
    }
  }
}
