package io.sparkflame.tasks;

import io.sparkflame.accounting.Ledger;
import io.sparkflame.accounting.Slice;
import io.sparkflame.accounting.WorkerLink;
import io.sparkflame.config.BudgetShare;
import io.sparkflame.config.Settings;
import io.sparkflame.engines.jmx.OtherThreads;
import io.sparkflame.engines.jmx.StackWalker;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.Pace;
import io.sparkflame.sampling.Sample;
import io.sparkflame.spark.TaskThreads;
import io.sparkflame.util.Log;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Takes one sample of every thread that works for a task, as often as the budget allows. */
final class JmxProbe implements TaskProbe {
  private static final long OTHER_THREADS_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Pace pace;

  private final StackWalker walker = new StackWalker();
  private final Settings settings;
  private final Labels process;
  private final Log log;

  /** Null in local mode, where the driver samples them. */
  private final OtherThreads otherThreads;

  private long otherThreadsRead = System.nanoTime();

  private long lastTick = System.nanoTime();
  private long nextTick = lastTick;
  private long pausedNanos;

  JmxProbe(Settings settings, Labels process, Log log) {
    this.settings = settings;
    this.process = process;
    otherThreads = process.isLocalExecutor() ? null : new OtherThreads();
    this.log = log;
    pace = new Pace(settings.intervalNanos, BudgetShare.JMX_IN_TASKS.of(settings));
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
  public void tick(Collection<SparkTask> tasks) {
    long now = System.nanoTime();
    long elapsed = now - lastTick;
    lastTick = now;
    nextTick = now + pace.nextDelayNanos();
    long cpuBefore = CpuClocks.ownNanos();
    List<Long> threads = new ArrayList<>();
    List<Consumer<Sample>> keepers = new ArrayList<>();
    int running = 0;
    double payers = 0;
    for (SparkTask task : tasks) {
      if (!task.hasEnded()) {
        running++;
        payers +=
            task.links.isEmpty()
                ? 1
                : BudgetShare.JMX_BESIDE_PYTHON.of(settings)
                    / BudgetShare.JMX_IN_TASKS.of(settings);
        threads.add(task.threadId);
        keepers.add(sample -> keep(task, sample, elapsed));
        task.findWorkers(log);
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
      long cost = CpuClocks.ownNanos() - cpuBefore + walker.pauseNanos();
      pace.record((long) (cost * running / payers), running);
    }
  }

  @Override
  public void fill(List<Slice> slices, Table others, boolean isLast) {
    others.coverage.add(Counter.COST_US, pausedNanos / 1000);
    others.coverage.add(Counter.STACKS_CUT, walker.takeStacksCut());
    pausedNanos = 0;
    if (otherThreads != null
        && (isLast || System.nanoTime() - otherThreadsRead > OTHER_THREADS_NANOS)) {
      otherThreadsRead = System.nanoTime();
      otherThreads.addTo(
          others,
          Window.around(System.currentTimeMillis(), settings.windowMillis),
          process,
          TaskThreads::matches);
    }
  }

  private static void keep(SparkTask task, Sample sample, long elapsed) {
    // A thread whose task ended meanwhile may already work for another.
    if (task.hasEnded()) {
      return;
    }
    sample.thread = Ledger.TASK_THREAD;
    sample.wall = elapsed;
    task.meter.charge(sample);
    if (!task.wasSampled && sample.isRunning()) {
      // The clock covers less than a tick here, but the sample stands for a whole one.
      sample.cpu = elapsed;
    }
    task.wasSampled = true;
    task.slice.samples.add(sample);
  }

  private static void keepFeeder(SparkTask task, int slot, Sample sample, long elapsed) {
    WorkerLink link = task.links.get(slot);
    link.feederMeter.charge(sample);
    sample.thread = Ledger.FEEDER_THREAD;
    sample.wall = elapsed;
    if (!link.feederWasSeen) {
      // This sample also stands for the feeders of tasks that began and ended between ticks.
      sample.cpu = elapsed * Math.min(1, sample.cpu / Math.max(1, sample.time - task.start));
    }
    link.feederWasSeen = true;
    task.slice.feederSamples.computeIfAbsent(slot, key -> new ArrayList<>()).add(sample);
  }
}
