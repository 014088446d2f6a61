package io.sparkflame.store;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Metric;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;

/** Who writes a profile, and of what. */
public final class WriterInfo {
  public final String application;
  public final String name;
  public final Settings settings;

  /** Unique, so that several driver attempts or JVMs can share a folder. */
  public final String id;

  /** Null until the first sampler is known. */
  private volatile Boolean beganWithPerf;

  public WriterInfo(String application, String name, String writerKind, Settings settings) {
    this(
        settings,
        application,
        name,
        writerKind + "-" + UUID.randomUUID().toString().substring(0, 8));
  }

  /** The writer that a stored segment names. */
  public static WriterInfo stored(String application, String name, String id, Settings settings) {
    return new WriterInfo(settings, application, name, id);
  }

  private WriterInfo(Settings settings, String application, String name, String id) {
    this.application = application;
    this.name = name;
    this.settings = settings;
    this.id = id;
  }

  public void noteSamplers(Coverage coverage) {
    if (beganWithPerf == null && !coverage.samplers.isEmpty()) {
      beganWithPerf = coverage.samplers.containsValue("perf");
    }
  }

  /** What is stored. perf has CPU time only, unless jmx stood in for it from the start. */
  public Set<Metric> metrics() {
    boolean onlyCpu = settings.sampler.equals("perf") && !Boolean.FALSE.equals(beganWithPerf);
    Set<Metric> metrics = onlyCpu ? EnumSet.of(Metric.CPU) : EnumSet.copyOf(settings.metrics);
    // The agent samples no Python.
    if (metrics.size() > 1 && (!settings.python || id.startsWith("jvm-"))) {
      metrics.remove(Metric.MEMORY);
    }
    return metrics;
  }
}
