package io.sparkflame.perf;
import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.core.Threads;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.Engines;
import io.sparkflame.sampling.Hit;
import io.sparkflame.sampling.Sample;
import io.sparkflame.sampling.StackWalker;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.management.JMException;

/** Samples CPU time with perf record, piped into perf script, so that no file is written. */
public final class PerfEngine implements Engine {
  /** The kernel's share of a sample, which no clock of ours shows. */
  private static final long KERNEL_COST_NANOS = 10_000;

  /** With the two programs' share; docs/samplers.md has the measurement. */
  private static final long EVENT_COST_NANOS = 250_000;

  /** As kernel.perf_event_max_stack has it by default. */
  private static final int KERNELS_DEPTH = 127;

  private static final String UNNAMED = "[unknown Java]";

  private final long intervalNanos;
  private final JitSymbols symbols;
  private final JavaThreads threads = new JavaThreads();
  private final PerfScript script;
  private final Interner<Stack> stacks = new Interner<>(5_000);
  private final Process shell;
  private final String shellPid;
  private final Thread reader;
  private long chargedNanos;
  private boolean isStopped;

  public static Engine open(Settings settings, Consumer<String> warnings) throws Exception {
    String pid = ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
    long frequency = Math.max(1, 1_000_000_000 / Engines.intervalFor(settings, EVENT_COST_NANOS));
    // With no event named, perf takes cycles, or cpu-clock where there are no hardware counters.
    String record = "perf record -g -B -N --no-bpf-event -k monotonic -F " + frequency + " -p " + pid;
    probe(record + " -o - -- true >/dev/null");
    JitSymbols symbols = new JitSymbols(pid);
    try {
      symbols.refresh();
    } catch (JMException missing) {
      throw new Unavailable("this JVM has no Compiler.perfmap; use JDK 17 or newer, or sampler=async");
    }
    warnings.accept("perf measures CPU time only, and shows all interpreted methods as Interpreter");
    if (!Diagnostics.run("vmFlags", true).contains("+PreserveFramePointer")) {
      warnings.accept("perf's Java stacks are broken without -XX:+PreserveFramePointer; add it to"
          + " the JVM's options (spark.executor.extraJavaOptions)");
    }
    return new PerfEngine(record, pid, 1_000_000_000 / frequency, symbols);
  }

  private static void probe(String command) throws IOException, InterruptedException, Unavailable {
    Process probe = new ProcessBuilder("sh", "-c", "exec " + command).redirectErrorStream(true).start();
    try {
      if (!probe.waitFor(20, TimeUnit.SECONDS) || probe.exitValue() != 0) {
        throw new Unavailable(!probe.isAlive() && probe.exitValue() == 127
            ? "perf is not installed; install linux-perf on every machine, or use sampler=async"
            : "perf may not sample this process; set kernel.perf_event_paranoid to 2 or less and"
                + " allow perf_event_open in containers, or use sampler=async");
      }
    } finally {
      probe.destroyForcibly();
    }
  }

  private PerfEngine(String record, String pid, long intervalNanos, JitSymbols symbols) throws IOException {
    this.intervalNanos = intervalNanos;
    this.symbols = symbols;
    script = new PerfScript(pid);
    // perf lasts as long as cat, and cat as long as this JVM holds its input, even under SIGKILL.
    String pipeline = "echo $$; " + record + " --no-buffering -o - -- cat"
        + " | perf script -i - --no-inline -F " + PerfScript.FIELDS;
    shell = new ProcessBuilder("sh", "-c", pipeline).redirectError(new File("/dev/null")).start();
    BufferedReader output = new BufferedReader(new InputStreamReader(shell.getInputStream(), StandardCharsets.UTF_8));
    shellPid = output.readLine();
    reader = Threads.start("perf", Log.silent(), () -> {
      try (BufferedReader closing = output) { script.read(closing); }
    });
  }

  @Override
  public long intervalNanos() { return intervalNanos; }

  @Override
  public void follow(long threadId) {}

  @Override
  public List<Hit> drain(Coverage coverage) throws Exception {
    if (!isStopped && !reader.isAlive()) {
      throw new Unavailable("perf ended; see that nothing kills it, or use sampler=async");
    }
    List<PerfScript.Event> events = script.take();
    threads.learn(events.stream().map(event -> event.kernelId).collect(Collectors.toSet()));
    // Writing the map takes long, so a few samples of new code do not bring it about.
    long unnamed = events.stream().filter(this::hasNewCode).count();
    if (unnamed > Math.max(2, events.size() / 50) || !events.isEmpty() && symbols.isStale()) {
      symbols.refresh();
    }
    List<Hit> hits = new ArrayList<>();
    for (PerfScript.Event event : events) {
      hits.add(new Hit(threads.idOf(event.kernelId), threads.nameOf(event.kernelId, event.thread),
          event.time, stackOf(event, coverage), Sample.RUNNING, Metric.CPU, intervalNanos));
    }
    long used = Math.max(chargedNanos, programsCpuNanos() + StackWalker.cpuNanos(reader.getId()));
    coverage.add(Counter.COST_US, (used - chargedNanos + hits.size() * KERNEL_COST_NANOS) / 1000);
    chargedNanos = used;
    return hits;
  }

  private boolean hasNewCode(PerfScript.Event event) {
    return event.frames.stream().anyMatch(frame -> frame instanceof Long && symbols.nameOf((Long) frame) == null);
  }

  private Stack stackOf(PerfScript.Event event, Coverage coverage) {
    List<String> frames = new ArrayList<>();
    for (Object frame : event.frames) {
      String name = frame instanceof Long ? symbols.nameOf((Long) frame) : (String) frame;
      frames.add(name == null ? UNNAMED : name);
    }
    if (frames.size() >= KERNELS_DEPTH) {
      frames.add(Stack.TRUNCATED);
      coverage.add(Counter.STACKS_CUT, 1);
    }
    Collections.reverse(frames);
    return frames.isEmpty() ? Stack.UNSAMPLED : stacks.intern(new Stack(frames.toArray(new String[0])));
  }

  private long programsCpuNanos() {
    long nanos = 0;
    try {
      for (String child : firstLine("/proc/" + shellPid + "/task/" + shellPid + "/children").split(" ")) {
        nanos += Long.parseLong(firstLine("/proc/" + child + "/schedstat").split(" ")[0]);
      }
    } catch (IOException ended) {
      return 0;
    }
    return nanos;
  }

  private static String firstLine(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8).trim();
  }

  @Override
  public void stop() throws IOException {
    isStopped = true;
    shell.getOutputStream().close();
    Threads.join(reader, 700);
  }

  @Override
  public void close() throws IOException { stop(); }
}
