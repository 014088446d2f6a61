package io.sparkflame.store;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Metric;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.sparkflame.core.Settings;
import java.util.UUID;

/** Who writes a profile, and of what. */
public final class Source {
  public final String application;
  public final String name;
  public final Settings settings;

  /** Unique, so that several driver attempts or JVMs can share a folder. */
  public final String writer;

  private final Set<String> samplers = ConcurrentHashMap.newKeySet();

public Source(String application, String name, String writerKind, Settings settings) {
    this.application = application;
    this.name = name;
    this.settings = settings;
    this.writer = writerKind + "-" + UUID.randomUUID().toString().substring(0, 8); }

public void noteSamplers(Coverage coverage) { samplers.addAll(coverage.samplers.values()); }

/** What is stored. perf has CPU time only, unless jmx has stood in for it everywhere. */
public Set<Metric> metrics() {
  boolean onlyCpu = settings.sampler.equals("perf") && (samplers.isEmpty() || samplers.contains("perf"));
  return onlyCpu ? EnumSet.of(Metric.CPU) : settings.metrics;
}
}
