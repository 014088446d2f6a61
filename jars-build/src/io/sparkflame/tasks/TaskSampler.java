package io.sparkflame.tasks;

import io.sparkflame.accounting.Ledger;
import io.sparkflame.accounting.Slice;
import io.sparkflame.config.Settings;
import io.sparkflame.engines.EngineChoice;
import io.sparkflame.memory.Memory;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.python.WorkerHook;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.Engine;
import io.sparkflame.spark.Reservation;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import io.sparkflame.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** An executor's sampling thread: it ticks, cuts tasks into slices, and reports them. */
public final class TaskSampler {
  private static final long LONGEST_SLEEP = TimeUnit.MILLISECONDS.toNanos(100);

  /** A stage with no task here for this long is reported at once: the executor may be let go. */
  private static final long QUIET = TimeUnit.MILLISECONDS.toNanos(150);

  private static final long BETWEEN_REPORTS = TimeUnit.SECONDS.toNanos(1);

  /** Each report costs milliseconds. A busy executor is not let go, but a driver waits only 3 s. */
  private static final long BETWEEN_REPORTS_WHEN_BUSY = TimeUnit.SECONDS.toNanos(2);

  /** Bounds the slices in memory, however long the window is. */
  private static final long LONGEST_SLICE = TimeUnit.SECONDS.toNanos(10);

  public final TaskTracker tracker;
  public final WorkerHook hook;

  private final Settings settings;
  private final Consumer<Message> sink;
  private final Log log;
  private final PendingReports python;
  private final Memory memory;
  private final Ledger ledger = new Ledger();
  private final Map<Integer, Long> stageLastActive = new HashMap<>();
  private final Set<Integer> pythonStages = new HashSet<>();
  private final List<Slice> closed = new ArrayList<>();
  private final Thread thread;

  private final BackgroundCpu background = new BackgroundCpu();
  private final Callable<Boolean> hasCrash;
  private EngineChoice choice;
  private volatile TaskProbe probe;
  private Table others = new Table();
  private Window window;
  private long lastCut = System.nanoTime();
  private long lastReport = lastCut - BETWEEN_REPORTS;
  private long lastFill = lastReport;
  private volatile long threadId = Long.MAX_VALUE;
  private long cpuAtReport;
  private boolean reportIsOwed;
  private boolean discovers = true;
  private volatile boolean stopped;

  public TaskSampler(
      Settings settings,
      TaskTracker tracker,
      Callable<Boolean> hasCrash,
      Consumer<Message> sink,
      Log log) {
    this.hasCrash = hasCrash;
    this.settings = settings;
    this.tracker = tracker;
    this.sink = sink;
    this.log = log;
    hook = WorkerHook.install(tracker.env, settings);
    memory =
        new Memory(settings, () -> Reservation.watch(tracker.env.conf(), tracker.process()), log);
    python = new PendingReports(hook, report -> memory.add(report, tracker.stageOf(report.task)));
    window = Window.around(System.currentTimeMillis(), settings.windowMillis);
    thread = Threads.start("sampler", log, this::run);
  }

  /** Called on the task's thread. */
  public void taskStarted() throws Exception {
    SparkTask task = tracker.started();
    if (probe != null) {
      probe.taskStarted();
      task.isAnnounced = true;
    }
  }

  public boolean isAlive() {
    return thread.isAlive();
  }

  /** Reports all that is left, running tasks too. */
  public void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    Threads.join(thread, 1500);
  }

  /** Reports all that has been sampled, running tasks too. */
  public synchronized void flush(Status status) {
    if (probe == null) {
      startProbe();
    }
    log.guard("see the last tasks", tracker::discover);
    closeSlices(true, System.nanoTime());
    if (closed.stream().anyMatch(slice -> !slice.task.links.isEmpty())) {
      LockSupport.parkNanos(PendingReports.LAST_REPORT / 2);
    }
    send(settle(true), status, true);
  }

  private void startProbe() {
    boolean[] avoidsAsync = {settings.sampler.equals("auto")};
    if (avoidsAsync[0]) {
      log.guard("ask the driver about crashes", () -> avoidsAsync[0] = hasCrash.call());
    }
    if (avoidsAsync[0]) {
      note(
          "an executor was lost and may have crashed, so later ones ran jmx instead of"
              + " async-profiler");
    }
    choice =
        new EngineChoice(
            avoidsAsync[0] ? settings.with("sampler", EngineChoice.JMX) : settings,
            Engine.Target.TASKS,
            !tracker.hasHooks(),
            this::note);
    probe =
        choice.engine() == null
            ? new JmxProbe(settings, tracker.process(), log)
            : new EngineProbe(choice, settings, tracker.process(), log);
  }

  private void note(String note) {
    others.coverage.note(note);
  }

  private void run() {
    threadId = Thread.currentThread().getId();
    try {
      long longestSleep = tracker.hasHooks() ? LONGEST_SLEEP : LONGEST_SLEEP / 2;
      flush(Status.REPORTED);
      while (!stopped) {
        log.guard("sample tasks", this::step);
        long toWindowEnd = TimeUnit.MILLISECONDS.toNanos(window.end - System.currentTimeMillis());
        long due = Math.min(probe.nanosUntilDue(), toWindowEnd);
        LockSupport.parkNanos(Math.max(100_000, Math.min(longestSleep, due)));
      }
      flush(Status.COMPLETE);
    } finally {
      log.guard("unhook Python", hook::remove);
      if (choice != null) {
        choice.close();
      }
    }
  }

  private synchronized void step() {
    boolean tickIsDue = probe.nanosUntilDue() <= 0;
    if (discovers && (tickIsDue || !tracker.hasHooks())) {
      discovers = log.guard("read the executor's tasks", tracker::discover);
    }
    if (tickIsDue) {
      log.guard("take a sample", () -> probe.tick(tracker.tasks()));
    }
    long now = System.nanoTime();
    Window current = Window.around(System.currentTimeMillis(), settings.windowMillis);
    if (!pythonStages.isEmpty()) {
      log.guard("read Python's reports", () -> python.read(now));
    }
    boolean isUrgent = memory.isUrgent();
    boolean cut = isUrgent || !current.equals(window) || now - lastCut > longestSlice();
    closeSlices(cut, now);
    window = current;
    reportIsOwed |= cut | stageLastActive.values().removeIf(active -> now - active >= QUIET);
    long pause = stageLastActive.isEmpty() ? BETWEEN_REPORTS : BETWEEN_REPORTS_WHEN_BUSY;
    if (reportIsOwed && (cut || now - lastReport >= pause || hasWaitedForWorkers(now))) {
      Message message = settle(false);
      reportIsOwed = closed.stream().anyMatch(this::isOverdue);
      if (isUrgent || !message.isEmpty()) {
        lastReport = now;
        send(message, Status.REPORTED, false);
      }
    }
  }

  /** What a cut had to leave behind is tried again soon, so that it is stored with its window. */
  private boolean hasWaitedForWorkers(long now) {
    return now - lastReport >= BETWEEN_REPORTS
        && closed.stream().anyMatch(slice -> slice.to - lastCut <= 0);
  }

  /** A slice with Python waits for its worker's report, and a kill may cost one window at most. */
  private long longestSlice() {
    for (SparkTask task : tracker.tasks()) {
      if (!task.links.isEmpty()) {
        long halfWindow = TimeUnit.MILLISECONDS.toNanos(settings.windowMillis) / 2;
        return Math.min(LONGEST_SLICE, Math.max(BETWEEN_REPORTS, halfWindow));
      }
    }
    return LONGEST_SLICE;
  }

  /** Closes the slices of ended tasks and, at a cut, those of running ones. */
  private void closeSlices(boolean cut, long now) {
    for (Iterator<SparkTask> tasks = tracker.tasks().iterator(); tasks.hasNext(); ) {
      SparkTask task = tasks.next();
      boolean ended = task.hasEnded();
      stageLastActive.put(task.stage, now);
      if (!task.links.isEmpty()) {
        pythonStages.add(task.stage);
      }
      task.usesPython = pythonStages.contains(task.stage);
      if (!ended) {
        task.startClock();
      }
      if (task.labels != null && (ended || cut)) {
        closed.add(task.closeSlice(window, now, ended));
      }
      if (ended) {
        tasks.remove();
      }
    }
    if (cut) {
      lastCut = now;
      pythonStages.retainAll(stageLastActive.keySet());
    }
  }

  /** Settles the slices whose Python reports are in, or all of them. */
  private Message settle(boolean all) {
    long now = System.nanoTime();
    log.guard("read Python's reports", () -> python.read(now));
    if (all || lacksSamples(lastCut) || closed.stream().anyMatch(slice -> lacksSamples(slice.to))) {
      lastFill = now;
      fill();
    }
    List<Slice> ready = new ArrayList<>();
    closed.removeIf(slice -> (all || isComplete(slice, now)) && ready.add(slice));
    ready.forEach(python::lendTo);
    Message message = new Message();
    ledger.settle(ready, probe.intervalNanos(), message.table);
    ready.stream()
        .filter(slice -> slice.last)
        .forEach(slice -> message.tasksEnded.merge(slice.task.stage, 1, Integer::sum));
    ready.forEach(slice -> ((SparkTask) slice.task).addMetricsInUse(message));
    ready.forEach(python::settled);
    if (others.size() > 0) {
      handOver(message);
    }
    return message;
  }

  private boolean lacksSamples(long upTo) {
    return lastFill - upTo <= probe.lagNanos();
  }

  private boolean isComplete(Slice slice, long now) {
    return (slice.task.hasEnded() || Ledger.hasOwnAccount(slice.task, probe.intervalNanos()))
        && python.areCompleteFor(slice, now)
        && now - slice.to >= probe.lagNanos();
  }

  /** The rest belong to a stage that is still busy here, and can wait for its end. */
  private boolean isOverdue(Slice slice) {
    return !slice.last || slice.to - lastCut <= 0 || !stageLastActive.containsKey(slice.task.stage);
  }

  private void fill() {
    List<Slice> slices = new ArrayList<>(closed);
    tracker.tasks().forEach(task -> slices.add(task.slice));
    probe.fill(slices, others, stopped);
    if (choice.engine() == null && probe instanceof EngineProbe) {
      probe = new JmxProbe(settings, tracker.process(), log);
    }
  }

  private void handOver(Message message) {
    message.table.addAll(others);
    others = new Table();
  }

  private void send(Message message, Status status, boolean isFlush) {
    Coverage coverage = message.table.coverage;
    memory.addTo(message.table, isFlush);
    long cpu = Math.max(cpuAtReport, CpuClocks.nanos(threadId));
    coverage.add(Counter.COST_US, (cpu - cpuAtReport + tracker.hookNanos.sumThenReset()) / 1000);
    cpuAtReport = cpu;
    handOver(message);
    background.check(message.table);
    python.addNewsTo(coverage);
    coverage.mark(tracker.env.executorId(), status);
    coverage.samplers.put(tracker.env.executorId(), choice.sampler());
    sink.accept(message);
  }
}
