package io.sparkflame.findings;

import io.sparkflame.util.Log;
import java.io.File;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has the jar's Python code find what makes a job slow, in a child process within limits. */
public final class Analyst {
  private static final long MOST_BYTES = 512L << 20;

  /** Python and numpy take about a third of this before any work. */
  private static final long LEAST_FREE_BYTES = 128L << 20;

  private static final long POLL_MILLIS = 50;

  private final List<String> pythons;
  private final long containerBytes;

  /** Takes Spark's settings, which may name the job's Python, and YARN's limit on memory or 0. */
  public Analyst(UnaryOperator<String> setting, long containerBytes) {
    this.containerBytes = containerBytes;
    pythons =
        Stream.of(
                setting.apply("spark.pyspark.driver.python"),
                setting.apply("spark.pyspark.python"),
                System.getenv("PYSPARK_DRIVER_PYTHON"),
                System.getenv("PYSPARK_PYTHON"),
                "python3")
            .filter(Objects::nonNull)
            // A driver's "Python" may be Jupyter, or a wrapper that does anything.
            .filter(path -> new File(path).getName().matches("python[\\d.]*(\\.exe)?"))
            .distinct()
            .collect(Collectors.toList());
  }

  /** Starts Python, whose imports then overlap with other work. job_findings.py defines a view. */
  public Analysis begin(String view) {
    Analysis analysis = new Analysis(view);
    analysis.attempt(analysis::startNext);
    return analysis;
  }

  /** One analysis. It throws nothing, and closing it leaves no process and no file. */
  public final class Analysis implements AutoCloseable {
    private final String view;
    private int tried;
    private Child child;
    private Findings result;

    private Analysis(String view) {
      this.view = view;
    }

    private void startNext() throws IOException {
      close();
      long free = FreeMemory.bytes(Paths.get("/"), containerBytes);
      if (free < LEAST_FREE_BYTES) {
        result = Findings.absent("too little memory was free to work them out safely");
        return;
      }
      while (child == null && tried < pythons.size()) {
        child = Child.start(pythons.get(tried++), view, Math.min(MOST_BYTES, free / 2));
      }
      if (child == null) {
        result = Findings.absent("Spark's JVM found no Python 3.9 or newer with numpy");
      }
    }

    public Findings of(byte[] segment, long millis, BooleanSupplier isCancelled) {
      long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
      while (result == null) {
        attempt(
            () -> {
              child.give(segment);
              while (!child.hasEnded(POLL_MILLIS)) {
                if (System.nanoTime() - deadline > 0 || isCancelled.getAsBoolean()) {
                  result = Findings.absent("working them out took too long");
                  return;
                }
              }
              result = child.findings();
              if (result == null) {
                startNext();
              }
            });
      }
      return result;
    }

    private void attempt(Log.Action step) {
      try {
        step.run();
      } catch (Throwable failure) {
        if (failure instanceof InterruptedException) {
          Thread.currentThread().interrupt();
        }
        result = Findings.absent("working them out failed (" + Log.describe(failure) + ")");
      }
    }

    @Override
    public void close() {
      if (child != null) {
        child.close();
        child = null;
      }
    }
  }
}
