package io.sparkflame.engines.perf;

import io.sparkflame.config.BudgetShare;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.Sample;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.management.JMException;

/** Samples CPU time with Linux's perf. */
public final class PerfEngine implements Engine {
  /** The kernel's share of a sample, which no clock of ours shows. */
  private static final long KERNEL_COST_NANOS = 10_000;

  /** An estimate that sets the rate, with the share of the two programs. */
  private static final long EVENT_COST_NANOS = 250_000;

  /** As kernel.perf_event_max_stack has it by default. */
  private static final int KERNELS_DEPTH = 127;

  private static final long TURN_EVERY_MILLIS = 200;
  private static final long TURN_NANOS = 500_000;
  private static final long FIRST_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int MOST_ATTACHES = 8;

  private static final String UNNAMED = "[unknown Java]";

  private final long intervalNanos;
  private final JitSymbols symbols;
  private final JavaThreads threads = new JavaThreads();
  private final PerfScript script;
  private final Interner<Stack> stacks = new Interner<>(5_000);
  private final String record;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final LongAdder costNanos = new LongAdder();
  private final Thread keeper;
  private volatile PerfRun run;

  public static Engine open(Settings settings, Consumer<String> warnings) throws Exception {
    String pid = ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
    long frequency =
        Math.max(
            1,
            1_000_000_000
                / Math.max(
                    settings.intervalNanos,
                    (long) (EVENT_COST_NANOS / BudgetShare.ASYNC_OR_PERF.of(settings))));
    // With no event named, perf takes cycles, or cpu-clock where there are no hardware counters.
    String record = "perf record -g -B -N --no-bpf-event -k monotonic -F " + frequency;
    // Not on this process: the check would fail whenever one of its threads ends meanwhile.
    probe(record + " -o - -- true >/dev/null");
    JitSymbols symbols = new JitSymbols(pid, settings.budget);
    try {
      symbols.refresh();
    } catch (JMException missing) {
      throw new Unavailable(
          "this JVM has no Compiler.perfmap; use JDK 17 or newer, or sampler=async");
    }
    warnings.accept(
        "perf measures CPU time only, and shows all interpreted methods as Interpreter");
    if (!Diagnostics.run("vmFlags", true).contains("+PreserveFramePointer")) {
      warnings.accept(
          "perf's Java stacks are broken without -XX:+PreserveFramePointer; add it to"
              + " the JVM's options (spark.executor.extraJavaOptions, or in local mode"
              + " --driver-java-options)");
    }
    return new PerfEngine(record + " -p " + pid, pid, 1_000_000_000 / frequency, symbols);
  }

  private static void probe(String command) throws IOException, InterruptedException, Unavailable {
    Process probe =
        new ProcessBuilder("sh", "-c", "exec " + command).redirectErrorStream(true).start();
    try {
      if (!probe.waitFor(20, TimeUnit.SECONDS) || probe.exitValue() != 0) {
        throw new Unavailable(
            !probe.isAlive() && probe.exitValue() == 127
                ? "perf is not installed; install linux-perf on every machine, or use sampler=async"
                : "perf may not sample this process; set kernel.perf_event_paranoid to 2 or less"
                    + " and allow perf_event_open in containers, or use sampler=async");
      }
    } finally {
      probe.destroyForcibly();
    }
  }

  private PerfEngine(String record, String pid, long intervalNanos, JitSymbols symbols)
      throws IOException, InterruptedException {
    this.record = record;
    this.intervalNanos = intervalNanos;
    this.symbols = symbols;
    script = new PerfScript(pid);
    run = new PerfRun(record, script);
    keeper =
        Threads.start(
            "perf-keeper", new Log(line -> {}, line -> script.complaint = line), this::keep);
  }

  /** Gives perf its turns, and attaches anew where it may lack threads or has ended. */
  private void keep() throws IOException, InterruptedException {
    long nextAttach = System.nanoTime() + FIRST_RETRY_NANOS;
    long charged = 0;
    try {
      for (int attaches = 1; !stopping.await(TURN_EVERY_MILLIS, TimeUnit.MILLISECONDS); ) {
        boolean hasEnded =
            !run.isAlive() || !Log.silent().guard("wake perf", () -> run.giveTurn(TURN_NANOS));
        if (attaches < MOST_ATTACHES
            && (hasEnded || run.mayMissThreads && System.nanoTime() - nextAttach > 0)) {
          PerfRun old = run;
          run = new PerfRun(record, script);
          costNanos.add(old.takeCpuNanos());
          old.stop();
          nextAttach = System.nanoTime() + (FIRST_RETRY_NANOS << attaches++);
        } else if (hasEnded) {
          return;
        }
        long cpu = CpuClocks.ownNanos();
        costNanos.add(cpu - charged);
        charged = cpu;
      }
    } finally {
      costNanos.add(run.takeCpuNanos());
      run.stop();
    }
  }

  @Override
  public long intervalNanos() {
    return intervalNanos;
  }

  /** perf script holds each turn's samples back until the next, to put them in order. */
  @Override
  public long lagNanos() {
    return TimeUnit.MILLISECONDS.toNanos(4 * TURN_EVERY_MILLIS);
  }

  @Override
  public void follow(Thread thread) {}

  @Override
  public List<EngineEvent> drain(Coverage coverage) throws Exception {
    if (stopping.getCount() > 0 && !keeper.isAlive()) {
      throw new Unavailable("perf ended (" + script.complaint + "); use sampler=async");
    }
    List<PerfScript.Event> events = script.take(coverage);
    threads.learn(events.stream().map(event -> event.kernelId).collect(Collectors.toSet()));
    // Writing the map takes long, so a few samples of new code do not bring it about.
    long unnamed = events.stream().filter(this::hasNewCode).count();
    boolean isOutdated =
        unnamed > Math.max(2, events.size() / 50) || !events.isEmpty() && symbols.isStale();
    if (isOutdated && symbols.isAffordable()) {
      symbols.refresh();
    }
    List<EngineEvent> hits = new ArrayList<>();
    for (PerfScript.Event event : events) {
      hits.add(
          new EngineEvent(
              threads.idOf(event.kernelId),
              event.kernelId,
              threads.nameOf(event.kernelId, event.thread),
              event.time,
              stackOf(event),
              Sample.RUNNING,
              Metric.CPU,
              intervalNanos));
    }
    long used = costNanos.sumThenReset() + run.takeCpuNanos() + hits.size() * KERNEL_COST_NANOS;
    coverage.add(Counter.COST_US, used / 1000);
    return hits;
  }

  private boolean hasNewCode(PerfScript.Event event) {
    return event.frames.stream()
        .anyMatch(frame -> frame instanceof Long && symbols.nameOf((Long) frame) == null);
  }

  private Stack stackOf(PerfScript.Event event) {
    List<String> frames = new ArrayList<>();
    for (Object frame : event.frames) {
      String name = frame instanceof Long ? symbols.nameOf((Long) frame) : (String) frame;
      frames.add(name == null ? UNNAMED : name);
    }
    if (frames.size() >= KERNELS_DEPTH) {
      frames.add(Stack.TRUNCATED);
    }
    Collections.reverse(frames);
    return frames.isEmpty()
        ? Stack.UNSAMPLED
        : stacks.intern(new Stack(frames.toArray(new String[0])));
  }

  @Override
  public void stop() {
    stopping.countDown();
    Threads.join(keeper, 900);
  }

  @Override
  public void close() {
    stop();
  }
}
