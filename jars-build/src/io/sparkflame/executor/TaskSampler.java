package io.sparkflame.executor;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.core.Threads;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.Pace;
import io.sparkflame.sampling.Sample;
import io.sparkflame.sampling.StackWalker;
import io.sparkflame.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** An executor's sampling thread: it ticks, cuts tasks into slices, and reports them. */
final class TaskSampler {
  /** The ticks' part of the budget; settling and shipping take the rest. */
  private static final double TICK_SHARE = 0.7;

  private static final long LONGEST_SLEEP = TimeUnit.MILLISECONDS.toNanos(100);

  /** A stage with no task here for this long is reported at once: the executor may be let go. */
  private static final long QUIET = TimeUnit.MILLISECONDS.toNanos(150);

  private static final long BETWEEN_EARLY_REPORTS = TimeUnit.SECONDS.toNanos(1);

  /** Bounds the slices in memory, however long the window is. */
  private static final long LONGEST_SLICE = TimeUnit.SECONDS.toNanos(10);

  final TaskTracker tracker;

  private final Settings settings;
  private final Consumer<Message> sink;
  private final Pace pace;
  private final Thread thread;
  private final Map<Integer, Long> stageLastActive = new HashMap<>();

  private StackWalker walker;
  private List<Slice> closed = new ArrayList<>();
  private Window window;
  private long lastCut = System.nanoTime();
  private long lastTick = lastCut;
  private long nextTick = lastCut;
  private long lastReport = lastCut - BETWEEN_EARLY_REPORTS;
  private long cpuAtTick;
  private long cpuAtReport;
  private long pausedNanos;
  private volatile boolean stopped;

  TaskSampler(Settings settings, TaskTracker tracker, Consumer<Message> sink, Log log) {
    this.settings = settings;
    this.tracker = tracker;
    this.sink = sink;
    pace = new Pace(settings.intervalNanos, settings.budget * TICK_SHARE);
    window = Window.around(System.currentTimeMillis(), settings.windowMillis);
    thread = Threads.start("sampler", log, () -> run(log));
  }

  boolean isAlive() {
    return thread.isAlive();
  }

  /** Reports all that is left, running tasks too. */
  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    Threads.join(thread, 1000);
  }

  private void run(Log log) {
    walker = new StackWalker();
    report(Status.REPORTED);
    while (!stopped) {
      log.guard("sample tasks", this::step);
      long toWindowEnd = TimeUnit.MILLISECONDS.toNanos(window.end - System.currentTimeMillis());
      long toTick = nextTick - System.nanoTime();
      LockSupport.parkNanos(
          Math.max(100_000, Math.min(LONGEST_SLEEP, Math.min(toTick, toWindowEnd))));
    }
    closeSlices(true, System.nanoTime());
    report(Status.COMPLETE);
  }

  private void step() {
    long now = System.nanoTime();
    if (now - nextTick >= 0) {
      nextTick = now + pace.nextDelayNanos();
      tick(now);
    }
    Window current = Window.around(System.currentTimeMillis(), settings.windowMillis);
    boolean cut = !current.equals(window) || now - lastCut > LONGEST_SLICE;
    closeSlices(cut, now);
    window = current;
    if (!closed.isEmpty() && (cut || isEarlyReportDue(now))) {
      report(Status.REPORTED);
    }
  }

  private void tick(long now) {
    long elapsed = now - lastTick;
    lastTick = now;
    tracker.discover();
    List<TrackedTask> running = new ArrayList<>();
    for (TrackedTask task : tracker.tasks()) {
      if (!task.hasEnded()) {
        running.add(task);
      }
    }
    if (!running.isEmpty()) {
      Sample[] samples = walker.walk(running.stream().mapToLong(task -> task.threadId).toArray());
      for (int index = 0; index < samples.length; index++) {
        keep(running.get(index), samples[index], elapsed);
      }
      pausedNanos += walker.pauseNanos();
    }
    long cpu = StackWalker.ownCpuNanos();
    if (!running.isEmpty()) {
      pace.record(cpu - cpuAtTick + walker.pauseNanos(), running.size());
    }
    cpuAtTick = cpu;
  }

  private void keep(TrackedTask task, Sample sample, long elapsed) {
    // A thread whose task ended meanwhile may already work for another.
    if (sample == null || task.hasEnded()) {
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
    sliceOf(task).samples.add(sample);
  }

  private static Slice sliceOf(TrackedTask task) {
    if (task.slice == null) {
      task.slice = new Slice(task, task.start);
    }
    return task.slice;
  }

  /** Closes the slices of ended tasks and, at a cut, those of running ones. */
  private void closeSlices(boolean cut, long now) {
    for (Iterator<TrackedTask> tasks = tracker.tasks().iterator(); tasks.hasNext(); ) {
      TrackedTask task = tasks.next();
      boolean ended = task.hasEnded();
      stageLastActive.put(task.stage, now);
      if (task.labels != null && (ended || cut)) {
        Slice slice = sliceOf(task);
        task.book(slice);
        slice.to = now;
        slice.window = window;
        slice.last = ended;
        closed.add(slice);
        task.slice = new Slice(task, now);
      }
      if (ended) {
        tasks.remove();
      }
    }
    if (cut) {
      lastCut = now;
    }
  }

  private boolean isEarlyReportDue(long now) {
    return now - lastReport >= BETWEEN_EARLY_REPORTS
        && stageLastActive.values().removeIf(active -> now - active >= QUIET);
  }

  private void report(Status status) {
    List<Slice> slices = closed;
    closed = new ArrayList<>();
    lastReport = System.nanoTime();
    stageLastActive.clear();
    Message message = Ledger.settle(slices, pace.intervalNanos());
    long cpu = StackWalker.ownCpuNanos();
    long cost = cpu - cpuAtReport + pausedNanos + tracker.hookNanos.sumThenReset();
    cpuAtReport = cpu;
    cpuAtTick = cpu;
    pausedNanos = 0;
    message.table.coverage.add(Counter.COST_US, cost / 1000);
    message.table.coverage.add(Counter.STACKS_CUT, walker.takeStacksCut());
    message.table.coverage.mark(tracker.env.executorId(), status);
    message.table.coverage.samplers.put(tracker.env.executorId(), "jmx");
    sink.accept(message);
  }
}
