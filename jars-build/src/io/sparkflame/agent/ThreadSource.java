package io.sparkflame.agent;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.core.Threads;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.sampling.BusyThreadSampler;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.Engines;
import io.sparkflame.sampling.Hit;

/** The samples of all this JVM's busy threads, by the chosen sampler or else by jmx. */
final class ThreadSource {
  private final Settings settings;
  private final Labels process;
  private final Log log;
  private final Table news = new Table();
  private Engine engine;
  private BusyThreadSampler jmx;

  ThreadSource(Settings settings, Labels process, Log log) {
    this.settings = settings;
    this.process = process;
    this.log = log;
    engine = Engines.open(settings, false, this::warn);
    if (engine == null) {
      fallBack();
    }
  }

  private void warn(String warning) {
    log.warnOnce(warning, warning);
    news.coverage.note(warning);
  }

  private void fallBack() {
    engine = null;
    jmx = new BusyThreadSampler(settings, process, name -> false, log);
  }

  Table take(boolean isLast) {
    Table table = new Table();
    if (engine != null) {
      try {
        drain(table, isLast);
      } catch (Exception | LinkageError failure) {
        warn(Engines.fallback(settings, "failed", failure));
        log.guard("stop the sampler", engine::close);
        fallBack();
      }
    }
    if (jmx != null) {
      if (isLast) {
        jmx.stop();
      }
      table.addAll(jmx.take());
    }
    table.addAll(news);
    table.coverage.samplers.put(
        process.get(Label.EXECUTOR), jmx == null ? settings.sampler : Engines.JMX);
    return table;
  }

  private void drain(Table table, boolean isLast) throws Exception {
    if (isLast) {
      engine.stop();
    }
    for (Hit hit : engine.drain(table.coverage)) {
      if (!String.valueOf(hit.thread).startsWith(Threads.PREFIX)) {
        // The launcher renames its thread when main returns, and an engine knows only the last
        // name.
        String thread = "DestroyJavaVM".equals(hit.thread) ? "main" : hit.thread;
        Row row =
            hit.addTo(table, hit.window(settings.windowMillis), process.with(Label.THREAD, thread));
        if (hit.metric == Metric.CPU) {
          row.add(Metric.WALL, hit.amount / 1000).count++;
        }
      }
    }
    if (isLast) {
      engine.close();
    }
  }
}
