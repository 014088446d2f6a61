package io.sparkflame.sampling;

import io.sparkflame.async.AsyncEngine;
import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.model.Metric;
import io.sparkflame.perf.PerfEngine;
import java.util.function.Consumer;

/** Starts the engine that the settings name. */
public final class Engines {
  public static final String JMX = "jmx";

  private Engines() {}

  /** Null means jmx, by choice or as the fallback that the warning explains. */
  public static Engine open(Settings settings, boolean withWall, Consumer<String> warnings) {
    try {
      switch (settings.sampler) {
        case "async":
          return AsyncEngine.open(settings, withWall);
        case "perf":
          return PerfEngine.open(settings, warnings);
        default:
          return null;
      }
    } catch (Exception | LinkageError failure) {
      warnings.accept(fallback(settings, "could not start", failure));
      return null;
    }
  }

  public static String fallback(Settings settings, String what, Throwable failure) {
    boolean losesMetrics =
        settings.metrics.contains(Metric.ALLOC) || settings.metrics.contains(Metric.LOCK);
    return settings.key("sampler")
        + "="
        + settings.sampler
        + " "
        + what
        + ", so jmx ran instead"
        + (losesMetrics ? ", without alloc and lock: " : ": ")
        + (failure instanceof Engine.Unavailable
            ? failure.getMessage()
            : Log.describe(failure)
                + "; set "
                + settings.key("sampler")
                + "=jmx on these machines");
  }

  /**
   * The shortest interval at which events of that cost stay within the engine's part of the budget.
   */
  public static long intervalFor(Settings settings, long costNanos) {
    return Math.max(settings.intervalNanos, (long) (costNanos / (0.6 * settings.budget)));
  }
}
