package io.sparkflame.engines.perf;

import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.KernelThreads;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** One perf record, piped into one perf script, so that no file is written. */
final class PerfRun {
  /**
   * The workload that perf lasts as long as. It passes signals on, and ends with its input, which
   * this JVM holds: so perf ends with the JVM, even under SIGKILL.
   */
  private static final String RELAY =
      "sh -c 'trap \"kill -CONT $PPID\" EXIT; trap exit TERM INT HUP; echo "
          + PerfScript.READY
          + "; while read signal; do kill -$signal $PPID; done'";

  private static final long START_MILLIS = 20_000;

  private final Process shell;
  private final String shellPid;
  private final Thread reader;
  private final Semaphore ready = new Semaphore(0);
  private long cpuNanos;

  /**
   * A thread that begins while perf attaches is never sampled, and nor are those that it starts.
   */
  final boolean mayMissThreads;

  PerfRun(String record, PerfScript script) throws IOException, InterruptedException {
    String pipeline =
        "echo $$; read go; "
            + record
            + " --no-buffering -o - -- "
            + RELAY
            + " | perf script -i - --no-inline -F "
            + PerfScript.FIELDS;
    shell = new ProcessBuilder("sh", "-c", pipeline).redirectErrorStream(true).start();
    BufferedReader output =
        new BufferedReader(new InputStreamReader(shell.getInputStream(), StandardCharsets.UTF_8));
    shellPid = output.readLine();
    reader =
        Threads.start(
            "perf",
            new Log(line -> {}, line -> script.complaint = line),
            () -> {
              try (BufferedReader closing = output) {
                script.read(closing, ready::release);
              } finally {
                ready.release();
              }
            });
    List<String> before = KernelThreads.ids();
    tell("go");
    ready.tryAcquire(START_MILLIS, TimeUnit.MILLISECONDS);
    mayMissThreads = !before.containsAll(KernelThreads.ids());
  }

  boolean isAlive() {
    return reader.isAlive();
  }

  /**
   * Some versions of perf spin on a core once any thread has ended, so it gets short turns only.
   */
  void giveTurn(long nanos) throws IOException {
    tell("CONT");
    LockSupport.parkNanos(nanos);
    tell("STOP");
  }

  private void tell(String word) throws IOException {
    shell.getOutputStream().write((word + "\n").getBytes(StandardCharsets.UTF_8));
    shell.getOutputStream().flush();
  }

  /** What the programs and their reader have used since the last call. */
  synchronized long takeCpuNanos() {
    long before = cpuNanos;
    try {
      cpuNanos = Math.max(before, cpuOfTree(shellPid) + CpuClocks.nanos(reader.getId()));
    } catch (IOException ended) {
      return 0;
    }
    return cpuNanos - before;
  }

  private static long cpuOfTree(String pid) throws IOException {
    long nanos = Long.parseLong(words("/proc/" + pid + "/schedstat")[0]);
    for (String child : words("/proc/" + pid + "/task/" + pid + "/children")) {
      nanos += child.isEmpty() ? 0 : cpuOfTree(child);
    }
    return nanos;
  }

  private static String[] words(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8)
        .trim()
        .split(" ");
  }

  void stop() {
    Log.silent().guard("end perf", () -> shell.getOutputStream().close());
    Threads.join(reader, 700);
  }
}
