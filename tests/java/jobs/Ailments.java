package jobs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Jobs with one ailment each, which tests/jobs/ailments.py runs through py4j. */
public final class Ailments {
  private static final Logger LOG = LoggerFactory.getLogger(Ailments.class);
  private static final Object RATES = new Object();

  private Ailments() {}

  private static long work(long millis) {
    long sum = 1;
    for (long until = System.nanoTime() + millis * 1_000_000; System.nanoTime() < until; ) {
      sum = Long.rotateLeft(sum * 31, 7);
    }
    return sum;
  }

  private static long run(JavaSparkContext context, int tasks, Function<Integer, Long> task) {
    List<Integer> parts = new ArrayList<>();
    while (parts.size() < tasks) {
      parts.add(parts.size());
    }
    return context.parallelize(parts, tasks).map(task).reduce(Long::sum);
  }

  /** Both executors run the same code, and the second takes ten times as long over it. */
  public static long slowExecutor(JavaSparkContext context) {
    return run(context, 9, part -> work(SparkEnv.get().executorId().equals("1") ? 9000 : 600));
  }

  public static long logging(JavaSparkContext context) {
    return run(
        context,
        4,
        part -> {
          Configurator.setLevel(Ailments.class.getName(), Level.INFO);
          long sum = 0;
          for (int row = 0; row < 200_000; row++) {
            sum += audit(row);
          }
          return sum;
        });
  }

  private static long audit(int row) {
    LOG.debug("starting row {}", row);
    LOG.info("audited row {}", row); // the line that logs
    return row;
  }

  public static long lock(JavaSparkContext context) {
    return run(
        context,
        4,
        part -> {
          Thread refresher =
              new Thread(
                  () -> {
                    synchronized (RATES) {
                      LockSupport.parkNanos(2_500_000_000L);
                    }
                  });
          refresher.start();
          return work(300) + lookUpRate();
        });
  }

  private static long lookUpRate() {
    synchronized (RATES) {
      return work(1);
    }
  }

  /** What it keeps outgrows the young generation, so every collection has much to copy. */
  public static long garbage(JavaSparkContext context) {
    return run(context, 2, part -> churn());
  }

  private static long churn() {
    Object[] kept = new Object[5_000_000];
    long count = 0;
    for (long until = System.nanoTime() + 6_000_000_000L; System.nanoTime() < until; ) {
      for (int index = 0; index < 10_000; index++) {
        kept[(int) (count++ * 7919 % kept.length)] = new long[8];
      }
    }
    return count;
  }

  public static void slowListener(JavaSparkContext context) throws Exception {
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobEnd(SparkListenerJobEnd event) {
            exportLineage();
          }
        };
    context.sc().addSparkListener(listener);
    for (int job = 0; job < 10; job++) {
      run(context, 2, part -> 1L);
    }
    context.sc().listenerBus().waitUntilEmpty(60_000);
    context.sc().removeSparkListener(listener);
  }

  private static long exportLineage() {
    return work(1000);
  }
}
