package io.sparkflame.tasks;

import io.sparkflame.accounting.Ledger;
import io.sparkflame.accounting.Slice;
import io.sparkflame.accounting.WorkerLink;
import io.sparkflame.config.Settings;
import io.sparkflame.engines.EngineChoice;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.Sample;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Hands an engine's events to the tasks that their threads ran at that moment. */
final class EngineProbe implements TaskProbe {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Spark 3.5 starts a thread to feed each Python worker, and it must be found soon. */
  private static final long TICK_WITH_FEEDERS_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

  /** A system call is at most this many frames below the native method that makes it. */
  private static final int NATIVE_DEPTH = 40;

  private final EngineChoice choice;
  private final Engine engine;
  private final Settings settings;
  private final Labels process;
  private final Log log;
  private long nextTick = System.nanoTime();
  private long tickNanos = TICK_NANOS;

  EngineProbe(EngineChoice choice, Settings settings, Labels process, Log log) {
    this.choice = choice;
    this.settings = settings;
    this.process = process;
    this.log = log;
    engine = choice.engine();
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
  public void taskStarted() throws Exception {
    engine.follow(Thread.currentThread());
  }

  @Override
  public long nanosUntilDue() {
    return nextTick - System.nanoTime();
  }

  /** Takes no stack: it only learns which threads work for which task. */
  @Override
  public void tick(Collection<SparkTask> tasks) throws Exception {
    nextTick = System.nanoTime() + tickNanos;
    Set<Long> newThreads = new HashSet<>();
    for (SparkTask task : tasks) {
      if (!task.isFollowed && !task.hasEnded() && !task.isAnnounced) {
        newThreads.add(task.threadId);
      }
      task.isFollowed = true;
      task.findWorkers(log);
      for (WorkerLink link : task.links) {
        if (link.feeder != null) {
          engine.follow(link.feeder);
          tickNanos = TICK_WITH_FEEDERS_NANOS;
        }
      }
    }
    for (Thread thread : newThreads.isEmpty() ? Collections.<Thread>emptyList() : Threads.all()) {
      if (newThreads.contains(thread.getId())) {
        engine.follow(thread);
      }
    }
  }

  @Override
  public void fill(List<Slice> slices, Table others, boolean isLast) {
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
    for (EngineEvent event : choice.drain(others.coverage, isLast)) {
      TreeMap<Long, Slice> own = byThreadAndEnd.get(event.threadId);
      Map.Entry<Long, Slice> next = own == null ? null : own.ceilingEntry(event.time);
      if (next != null && event.time >= next.getValue().task.earliest()) {
        keep(event, next.getValue(), feederSlots.get(event.threadId), others.coverage);
      } else if (own == null && isBackground(event)) {
        // It has no wall time, which is the tasks' alone.
        event.addTo(
                others,
                event.window(settings.windowMillis),
                process.with(Label.THREAD, event.thread))
            .count++;
      }
    }
  }

  /** In local mode, Java's other threads are the driver's, which samples them itself. */
  private boolean isBackground(EngineEvent event) {
    return event.metric != Metric.WALL
        && (event.isOfJvm() || !process.isLocalExecutor())
        && !event.thread.startsWith("Executor task ");
  }

  private void keep(EngineEvent event, Slice slice, Integer feederSlot, Coverage coverage) {
    if (event.metric == Metric.ALLOC || event.metric == Metric.LOCK) {
      slice.events.add(event);
      return;
    }
    event.countIfCut(coverage);
    Sample sample =
        new Sample(
            feederSlot == null ? Ledger.TASK_THREAD : Ledger.FEEDER_THREAD,
            event.state,
            event.stack);
    sample.time = event.time;
    boolean hasWallClock = !choice.sampler().equals("perf");
    // In a system call, a thread may wait for the disk and yet seem to run.
    sample.isOfBothClocks =
        hasWallClock && feederSlot == null && sample.isRunning() && !isInNativeMethod(event.stack);
    if (event.metric == Metric.WALL) {
      sample.wall =
          Math.min(event.amount, Math.max(intervalNanos(), event.time - slice.task.earliest()));
    } else {
      sample.cpu = event.amount;
      sample.count = sample.isOfBothClocks || !hasWallClock ? 1 : 0;
    }
    (feederSlot == null
            ? slice.samples
            : slice.feederSamples.computeIfAbsent(feederSlot, key -> new ArrayList<>()))
        .add(sample);
  }

  private static boolean isInNativeMethod(Stack stack) {
    for (int depth = Math.max(0, stack.depth() - NATIVE_DEPTH); depth < stack.depth(); depth++) {
      if (stack.frame(depth).startsWith("Java_")) {
        return true;
      }
    }
    return false;
  }
}
