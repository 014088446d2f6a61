package io.sparkflame.executor;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Table;
import io.sparkflame.sampling.Engines;
import io.sparkflame.sampling.Pace;
import io.sparkflame.sampling.Sample;
import io.sparkflame.sampling.StackWalker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Takes one sample of every thread that works for a task, as often as the budget allows. */
final class Ticker implements TaskProbe {
  /** The ticks' part of the budget; settling, shipping and the driver take the rest. */
  private static final double BUDGET_SHARE = 0.45;

  /** A task's worker samples itself from the same budget, and leaves the JVM less. */
  private static final double SHARE_BESIDE_PYTHON = 0.4;

  static final String FEEDER_THREAD = "stdout writer";

  private final Pace pace;

  private final StackWalker walker = new StackWalker();
  private final Log log;

  private long lastTick = System.nanoTime();
  private long nextTick = lastTick;
  private long pausedNanos;

  Ticker(Settings settings, Log log) {
    this.log = log;
    pace = new Pace(settings.intervalNanos, settings.budget * BUDGET_SHARE);
  }

  @Override
  public String sampler() {
    return Engines.JMX;
  }

  @Override
  public long intervalNanos() {
    return pace.intervalNanos();
  }

  @Override
  public long nanosUntilDue() {
    return nextTick - System.nanoTime();
  }

  @Override
  public void tick(Collection<TrackedTask> tasks) {
    long now = System.nanoTime();
    long elapsed = now - lastTick;
    lastTick = now;
    nextTick = now + pace.nextDelayNanos();
    long cpuBefore = StackWalker.ownCpuNanos();
    List<Long> threads = new ArrayList<>();
    List<Consumer<Sample>> keepers = new ArrayList<>();
    int running = 0;
    double payers = 0;
    for (TrackedTask task : tasks) {
      if (!task.hasEnded()) {
        running++;
        payers += task.links.isEmpty() ? 1 : SHARE_BESIDE_PYTHON;
        threads.add(task.threadId);
        keepers.add(sample -> keep(task, sample, elapsed));
        WorkerLink.discover(task, log);
        for (int slot = 0; slot < task.links.size(); slot++) {
          Thread feeder = task.links.get(slot).feeder;
          if (feeder != null && feeder.isAlive()) {
            int own = slot;
            threads.add(feeder.getId());
            keepers.add(sample -> keepFeeder(task, own, sample, elapsed));
          }
        }
      }
    }
    if (running > 0) {
      Sample[] samples = walker.walk(threads.stream().mapToLong(id -> id).toArray());
      for (int index = 0; index < samples.length; index++) {
        if (samples[index] != null) {
          keepers.get(index).accept(samples[index]);
        }
      }
      pausedNanos += walker.pauseNanos();
      long cost = StackWalker.ownCpuNanos() - cpuBefore + walker.pauseNanos();
      pace.record((long) (cost * running / payers), running);
    }
  }

  @Override
  public void fill(List<Slice> slices, Table others, boolean isLast) {
    others.coverage.add(Counter.COST_US, pausedNanos / 1000);
    others.coverage.add(Counter.STACKS_CUT, walker.takeStacksCut());
    pausedNanos = 0;
  }

  @Override
  public void close() {}

  private static void keep(TrackedTask task, Sample sample, long elapsed) {
    // A thread whose task ended meanwhile may already work for another.
    if (task.hasEnded()) {
      return;
    }
    sample.thread = Ledger.TASK_THREAD;
    sample.wall = elapsed;
    task.meter.charge(sample);
    if (task.lastSample == null && sample.isRunning()) {
      // The clock covers less than a tick here, but the sample stands for a whole one.
      sample.cpu = elapsed;
    }
    task.lastSample = sample;
    task.slice.samples.add(sample);
  }

  private static void keepFeeder(TrackedTask task, int slot, Sample sample, long elapsed) {
    WorkerLink link = task.links.get(slot);
    link.feederMeter.charge(sample);
    sample.thread = FEEDER_THREAD;
    sample.wall = elapsed;
    if (!link.feederWasSeen) {
      // This sample also stands for the feeders of tasks that began and ended between ticks.
      sample.cpu = elapsed * Math.min(1, sample.cpu / Math.max(1, sample.time - task.start));
    }
    link.feederWasSeen = true;
    task.slice.feederSamples.computeIfAbsent(slot, key -> new ArrayList<>()).add(sample);
  }
}
