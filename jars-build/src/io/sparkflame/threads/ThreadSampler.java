package io.sparkflame.threads;

import io.sparkflame.config.Settings;
import io.sparkflame.engines.EngineChoice;
import io.sparkflame.engines.jmx.BusyThreadSampler;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.KernelThreads;
import io.sparkflame.sources.ScriptLines;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Samples the busy threads of a driver, or of a JVM with the agent, under their names. */
public final class ThreadSampler {
  private final Settings settings;
  private final Labels process;
  private final Predicate<String> isForeign;
  private final Log log;
  private final Coverage news = new Coverage();
  private final CoreWaits coreWaits =
      new CoreWaits(id -> KernelThreads.schedulerTimes(Long.toString(id)));
  private final EngineChoice choice;
  private BusyThreadSampler jmx;
  private Map<Long, Long> helperClocks = new HashMap<>();
  private boolean isStopped;

  /** Threads with a foreign name are somebody else's to sample. */
  public ThreadSampler(
      Settings settings, Labels process, boolean isAttached, Predicate<String> isForeign, Log log) {
    this.settings = settings;
    this.process = process;
    this.isForeign = isForeign;
    this.log = log;
    choice =
        new EngineChoice(
            settings,
            process.isDriver() ? Engine.Target.DRIVER : Engine.Target.AGENT,
            isAttached,
            this::note);
    startJmxIfNeeded();
    helpersNanos();
  }

  private void note(String note) {
    // A driver's notes are in its summary; an agent has none.
    if (!process.isDriver()) {
      log.warnOnce(note, note);
    }
    news.note(note);
  }

  private void startJmxIfNeeded() {
    if (choice.engine() == null && jmx == null) {
      jmx = new BusyThreadSampler(settings, process, isForeign, log);
    }
  }

  /** What was sampled since the last call. */
  public synchronized Table take(boolean isLast) {
    Table table = new Table();
    if (isStopped) {
      return table;
    }
    isStopped = isLast;
    if (choice.engine() != null) {
      addEvents(choice.drain(table.coverage, isLast), table);
    }
    startJmxIfNeeded();
    if (isLast) {
      choice.close();
    }
    if (jmx != null) {
      if (isLast) {
        jmx.stop();
      }
      table.addAll(jmx.take());
    }
    table.coverage.addAll(news);
    table.coverage.add(
        process.isDriver() ? Counter.DRIVER_COST_US : Counter.COST_US, helpersNanos() / 1000);
    if (!process.isDriver()) {
      table.coverage.samplers.put(process.get(Label.EXECUTOR), choice.sampler());
    }
    return table;
  }

  private void addEvents(List<EngineEvent> events, Table table) {
    Map<Long, Double> wallPerCpu =
        coreWaits.wallPerCpu(
            events.stream()
                .filter(event -> event.metric == Metric.CPU && isWanted(event))
                .map(event -> event.kernelId)
                .collect(Collectors.toSet()));
    ScriptLines.OF_JVM.refresh();
    for (EngineEvent event : events) {
      if (isWanted(event)) {
        // The launcher renames its thread when main returns, and an engine knows only the last
        // name.
        String thread = "DestroyJavaVM".equals(event.thread) ? "main" : event.thread;
        ScriptLines.Moment line = ScriptLines.OF_JVM.at(event.threadId, event.epochMillis());
        Labels labels = line.label(process.with(Label.THREAD, thread));
        Row row =
            event.addTo(
                table, event.window(settings.windowMillis), labels, line.under(event.stack));
        if (event.metric == Metric.CPU) {
          row.add(Metric.WALL, (long) (event.amount / 1000 * wallPerCpu.get(event.kernelId)))
              .count++;
        }
      }
    }
  }

  /** A driver's profile is of Spark's and the job's threads, and not of the JVM's own. */
  private boolean isWanted(EngineEvent event) {
    return event.metric != Metric.WALL
        && !isForeign.test(event.thread)
        && !(process.isDriver() && event.isOfJvm());
  }

  /** The CPU time of the profiler's helper threads since the last call. */
  private long helpersNanos() {
    Map<Long, Long> earlier = helperClocks;
    helperClocks = new HashMap<>();
    long nanos = 0;
    for (Thread thread : Threads.all()) {
      if (Threads.HELPERS.matcher(thread.getName()).matches()) {
        helperClocks.put(thread.getId(), CpuClocks.nanos(thread.getId()));
        nanos +=
            Math.max(
                0, helperClocks.get(thread.getId()) - earlier.getOrDefault(thread.getId(), 0L));
      }
    }
    return nanos;
  }
}
