package io.sparkflame.executor;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Table;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.Hit;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Hands an engine's events to the tasks that their threads ran at that moment. */
final class EngineProbe implements TaskProbe {
  private final Engine engine;
  private final Settings settings;
  private final Labels process;
  private final Log log;
  private long nextTick = System.nanoTime();

  EngineProbe(Engine engine, Settings settings, Labels process, Log log) {
    this.engine = engine;
    this.settings = settings;
    this.process = process;
    this.log = log;
  }

  @Override
  public String sampler() {
    return settings.sampler;
  }

  @Override
  public long intervalNanos() {
    return engine.intervalNanos();
  }

  @Override
  public long lagNanos() {
    return engine.lagNanos();
  }

  @Override
  public long nanosUntilDue() {
    return nextTick - System.nanoTime();
  }

  /** Takes no stack: it only learns which threads work for which task. */
  @Override
  public void tick(Collection<TrackedTask> tasks) throws Exception {
    nextTick = System.nanoTime() + 2 * intervalNanos();
    for (TrackedTask task : tasks) {
      engine.follow(task.threadId);
      WorkerLink.discover(task, log);
      for (WorkerLink link : task.links) {
        if (link.feeder != null) {
          engine.follow(link.feeder.getId());
        }
      }
    }
  }

  @Override
  public void fill(List<Slice> slices, Table others, boolean isLast) throws Exception {
    if (isLast) {
      engine.stop();
    }
    Map<Long, TreeMap<Long, Slice>> byThreadAndEnd = new HashMap<>();
    Map<Long, Integer> feederSlots = new HashMap<>();
    for (Slice slice : slices) {
      byThreadAndEnd
          .computeIfAbsent(slice.task.threadId, id -> new TreeMap<>())
          .putIfAbsent(slice.end(), slice);
      for (int slot = 0; slot < slice.task.links.size(); slot++) {
        Thread feeder = slice.task.links.get(slot).feeder;
        if (feeder != null) {
          feederSlots.put(feeder.getId(), slot);
          byThreadAndEnd
              .computeIfAbsent(feeder.getId(), id -> new TreeMap<>())
              .putIfAbsent(slice.end(), slice);
        }
      }
    }
    for (Hit hit : engine.drain(others.coverage)) {
      TreeMap<Long, Slice> own = byThreadAndEnd.get(hit.threadId);
      Map.Entry<Long, Slice> next = own == null ? null : own.ceilingEntry(hit.time);
      if (next != null && hit.time >= next.getValue().task.earliest()) {
        keep(hit, next.getValue(), feederSlots.get(hit.threadId));
      } else if (own == null && isBackground(hit)) {
        Labels labels = process.with(Label.THREAD, hit.thread);
        // It has no wall time, which is the tasks' alone.
        hit.addTo(others, hit.window(settings.windowMillis), labels).count++;
      }
    }
  }

  /** In local mode, Java's other threads are the driver's, which samples them itself. */
  private boolean isBackground(Hit hit) {
    boolean isDrivers =
        "driver".equals(process.get(Label.EXECUTOR))
            && hit.threadId != Hit.NO_JAVA_THREAD
            && !String.valueOf(hit.thread).contains("CompilerThread");
    return hit.metric != Metric.WALL
        && !isDrivers
        && !String.valueOf(hit.thread).startsWith("Executor task ");
  }

  private void keep(Hit hit, Slice slice, Integer feederSlot) {
    if (hit.metric == Metric.ALLOC || hit.metric == Metric.LOCK) {
      slice.events.add(hit);
      return;
    }
    Sample sample =
        new Sample(
            feederSlot == null ? Ledger.TASK_THREAD : Ticker.FEEDER_THREAD, hit.state, hit.stack);
    sample.time = hit.time;
    if (hit.metric == Metric.WALL) {
      sample.wall = hit.amount;
    } else {
      sample.cpu = hit.amount;
      // A moment of running is seen by both clocks, and is one sighting.
      sample.count = settings.sampler.equals("perf") ? 1 : 0;
    }
    if (feederSlot != null) {
      slice.feederSamples.computeIfAbsent(feederSlot, key -> new ArrayList<>()).add(sample);
    } else {
      slice.samples.add(sample);
      slice.task.lastSample = sample.wall > 0 ? sample : slice.task.lastSample;
    }
  }

  @Override
  public void close() throws Exception {
    engine.close();
  }
}
