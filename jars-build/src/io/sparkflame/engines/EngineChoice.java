package io.sparkflame.engines;

import io.sparkflame.config.Settings;
import io.sparkflame.engines.async.AsyncEngine;
import io.sparkflame.engines.perf.PerfEngine;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Metric;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The engine that the settings ask for, until it fails. With no engine, the caller uses jmx. */
public final class EngineChoice {
  public static final String JMX = "jmx";

  private final Settings settings;
  private final Consumer<String> notes;
  private volatile Engine engine;

  /** The notes say why jmx runs, or what the engine cannot see. */
  public EngineChoice(
      Settings settings, Engine.Target target, boolean isAttached, Consumer<String> notes) {
    this.settings = settings;
    this.notes = notes;
    try {
      if (settings.mayUseAsync()) {
        engine = AsyncEngine.open(settings, target, isAttached, notes);
      } else if (settings.sampler.equals("perf") && target != Engine.Target.DRIVER) {
        engine = PerfEngine.open(settings, notes);
      }
    } catch (Exception | LinkageError failure) {
      fallBack(failure);
    }
  }

  /** Null means jmx. */
  public Engine engine() {
    return engine;
  }

  /** The sampler that really runs. */
  public String sampler() {
    return engine == null ? JMX : settings.mayUseAsync() ? "async" : settings.sampler;
  }

  /** The events since the last call. If the engine fails, there are none, and jmx takes over. */
  public List<EngineEvent> drain(Coverage coverage, boolean isLast) {
    try {
      if (isLast) {
        engine.stop();
      }
      List<EngineEvent> events = engine.drain(coverage);
      events.removeIf(event -> event.stack.isProfilers() || Threads.isProfilers(event.thread));
      return events;
    } catch (Exception | LinkageError failure) {
      close();
      fallBack(failure);
      return Collections.emptyList();
    }
  }

  public void close() {
    if (engine != null) {
      Log.silent().guard("stop the sampler", engine::close);
    }
  }

  private void fallBack(Throwable failure) {
    engine = null;
    boolean losesMetrics =
        settings.metrics.contains(Metric.ALLOC) || settings.metrics.contains(Metric.LOCK);
    String cause =
        failure instanceof Engine.Unavailable
            ? failure.getMessage()
            : Log.describe(failure) + "; set " + settings.key("sampler") + "=jmx on these machines";
    notes.accept(
        settings.key("sampler")
            + "="
            + settings.sampler
            + " could not use "
            + (settings.mayUseAsync() ? "async-profiler" : "perf")
            + ", so jmx ran instead"
            + (losesMetrics ? ", without alloc and lock: " : ": ")
            + cause);
  }
}
