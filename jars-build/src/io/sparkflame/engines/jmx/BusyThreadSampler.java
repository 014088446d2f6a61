package io.sparkflame.engines.jmx;

import io.sparkflame.config.BudgetShare;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.CpuMeter;
import io.sparkflame.sampling.Pace;
import io.sparkflame.sampling.Sample;
import io.sparkflame.sources.ScriptLines;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Samples whichever threads of this JVM use the CPU, under their names. */
public final class BusyThreadSampler {
  /** A thread is busy if it used this share of a core since the last tick. */
  private static final double BUSY_SHARE = 0.02;

  private static final long SMALLEST_QUIET_NANOS = 2_000_000;

  private static final class Watched {
    final long id;
    final CpuMeter meter;

    long clock;

    /** CPU time from ticks in which it was not busy, and so was never sampled. */
    long quiet;

    String name;

    Watched(long id, long clock) {
      this.id = id;
      this.clock = clock;
      this.meter = new CpuMeter(clock);
    }
  }

  private final Settings settings;
  private final Labels process;
  private final Predicate<String> foreign;
  private final Pace pace;
  private final StackWalker walker = new StackWalker();
  private final Thread thread;

  private Map<Long, Watched> watched = new HashMap<>();
  private Table table = new Table();
  private long lastTick = System.nanoTime();
  private long ownCpu;

  private volatile boolean stopped;

  /** Starts sampling. Threads with a foreign name are somebody else's to sample. */
  public BusyThreadSampler(Settings settings, Labels process, Predicate<String> foreign, Log log) {
    this.settings = settings;
    this.process = process;
    this.foreign = foreign.or(Threads::isProfilers);
    pace =
        new Pace(
            settings.intervalNanos,
            (process.isDriver() ? BudgetShare.JMX_ON_DRIVER : BudgetShare.JMX_UNDER_AGENT)
                .of(settings));
    for (long id : CpuClocks.THREADS.getAllThreadIds()) {
      watched.put(id, new Watched(id, CpuClocks.nanos(id)));
    }
    thread = Threads.start("busy-threads", log, () -> run(log));
  }

  /** Hands over what was sampled since the last call. */
  public synchronized Table take() {
    watched.values().forEach(this::chargeUnsampled);
    table.coverage.add(Counter.STACKS_CUT, walker.takeStacksCut());
    raiseWallToCpu();
    Table taken = table;
    table = new Table();
    return taken;
  }

  /** Wall time is an estimate from samples, but a thread's cannot be less than its CPU time. */
  private void raiseWallToCpu() {
    Map<Row, Long> shortfalls = new HashMap<>();
    for (Row row : table.rows()) {
      Row key =
          new Row(row.window, row.labels.with(Label.STATE, Sample.RUNNING), Stack.UNSAMPLED, 0);
      shortfalls.merge(key, row.get(Metric.CPU) - row.get(Metric.WALL), Long::sum);
    }
    shortfalls.forEach(
        (row, micros) -> {
          if (micros > 0) {
            table.add(row.add(Metric.WALL, micros));
          }
        });
  }

  public void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    Threads.join(thread, 500);
  }

  private void run(Log log) {
    while (!stopped) {
      log.guard("sample busy threads", this::tick);
      LockSupport.parkNanos(pace.nextDelayNanos());
    }
  }

  private synchronized void tick() {
    long now = System.nanoTime();
    long elapsed = now - lastTick;
    lastTick = now;
    List<Watched> busy = findBusy(elapsed);
    long pause = 0;
    if (!busy.isEmpty()) {
      Sample[] samples = walker.walk(busy.stream().mapToLong(each -> each.id).toArray());
      pause = walker.pauseNanos();
      ScriptLines.OF_JVM.refresh();
      for (int index = 0; index < samples.length; index++) {
        Sample sample = samples[index];
        if (sample != null && !Sample.WAITING.equals(sample.state)) {
          busy.get(index).meter.charge(sample);
          ScriptLines.Moment line =
              ScriptLines.OF_JVM.at(busy.get(index).id, System.currentTimeMillis());
          Row row = row(line.label(process), sample.thread, sample.state, line.under(sample.stack));
          row.add(Metric.WALL, elapsed / 1000).add(Metric.CPU, (long) sample.cpu / 1000).count++;
        }
      }
    }
    long cpu = CpuClocks.ownNanos();
    long cost = cpu - ownCpu + pause;
    ownCpu = cpu;
    pace.record(cost, 1);
    table.coverage.add(process.isDriver() ? Counter.DRIVER_COST_US : Counter.COST_US, cost / 1000);
  }

  private List<Watched> findBusy(long elapsed) {
    Map<Long, Watched> alive = new HashMap<>();
    List<Watched> busy = new ArrayList<>();
    for (long id : CpuClocks.THREADS.getAllThreadIds()) {
      Watched known = watched.remove(id);
      Watched each = known == null ? new Watched(id, 0) : known;
      alive.put(id, each);
      long clock = Math.max(each.clock, CpuClocks.nanos(id));
      boolean isBusy = clock - each.clock >= elapsed * BUSY_SHARE;

      if (!isBusy) {
        each.quiet += clock - each.clock;
        each.meter.skip(clock - each.clock);
      }
      each.clock = clock;
      // Without a depth, this call stops no thread.
      ThreadInfo info = isBusy ? CpuClocks.THREADS.getThreadInfo(id) : null;
      if (info != null) {
        each.name = foreign.test(info.getThreadName()) ? null : info.getThreadName();
        if (each.name == null) {
          each.meter.take(clock);
        } else if (info.getThreadState() == Thread.State.RUNNABLE
            || info.getThreadState() == Thread.State.BLOCKED) {
          busy.add(each);
        }
      }
    }
    watched.values().forEach(this::chargeUnsampled);
    watched = alive;
    return busy;
  }

  /** CPU of a thread that was never caught running still counts. */
  private void chargeUnsampled(Watched each) {
    if (each.quiet >= SMALLEST_QUIET_NANOS) {
      ThreadInfo info = CpuClocks.THREADS.getThreadInfo(each.id);
      if (info != null && !foreign.test(info.getThreadName())) {
        row(process, info.getThreadName(), Sample.RUNNING, Stack.UNSAMPLED)
            .add(Metric.WALL, each.quiet / 1000)
            .add(Metric.CPU, each.quiet / 1000);
      }
      each.quiet = 0;
    }
    if (each.name != null && each.meter.owed(each.clock) >= pace.intervalNanos()) {
      row(process, each.name, Sample.RUNNING, Stack.UNSAMPLED)
          .add(Metric.CPU, each.meter.take(each.clock) / 1000);
    }
  }

  private Row row(Labels labels, String threadName, String state, Stack stack) {
    Window window = Window.around(System.currentTimeMillis(), settings.windowMillis);
    return table.at(
        window, labels.with(Label.THREAD, threadName).with(Label.STATE, state), stack, 0);
  }
}
