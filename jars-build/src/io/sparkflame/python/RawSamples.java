package io.sparkflame.python;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Weighs the samples that worker/watcher.py sends while the worker's own thread is silent, because
 * it is blocked or inside one long call. Times are seconds on Python's monotonic clock.
 */
final class RawSamples {
  private static final String JOINING = "joining";
  private static final String NATIVE = "native";
  private static final Stack OTHER_THREADS = new Stack("[native or short-lived threads]");
  private static final double WORTH_SAYING_SECONDS = 0.2;
  private static final double SMALLEST_OTHER_CPU = 0.02;

  /** A signal that is later than this is held up by a long call. */
  private static final double OVERDUE_SECONDS = 0.05;

  /** A thread that used less of a core than this since the last snapshot counts as blocked. */
  private static final double BLOCKED_BELOW = 0.05;

  private static final class Snapshot {
    final double time;
    final Long task;
    final double elapsed;
    final boolean waitedForGil;
    final boolean blocked;
    final Map<?, ?> threads;

    Snapshot(Object fields) {
      time = number(fields, 0);
      task = (Long) item(fields, 1);
      elapsed = number(fields, 2);
      waitedForGil = (Boolean) item(fields, 3);
      blocked = (Boolean) item(fields, 5);
      threads = (Map<?, ?>) item(fields, 6);
    }

    double clock(Object ident) {
      return threads.containsKey(ident) ? number(threads.get(ident), 0) : 0;
    }

    List<?> trace(Object ident) {
      return (List<?>) item(threads.get(ident), 1);
    }
  }

  private final String thread;
  private final Object mainIdent;
  private final PythonFrames frames;
  private final WorkerReport report;

  /** In the order in which they were last seen, as in any report. */
  private final Map<List<Object>, Sample> sums = new LinkedHashMap<>(16, 0.75f, true);

  private final Set<Sample> mainRunning = new HashSet<>();
  private double mainCpu;
  private long stacksCut;

  static WorkerReport parse(String base64, String thread) {
    return new RawSamples((List<?>) Marshal.read(Base64.getDecoder().decode(base64)), thread)
        .report;
  }

  private RawSamples(List<?> raw, String thread) {
    this.thread = thread;
    Object header = raw.get(0);
    Object before = raw.get(2);
    Object after = raw.get(3);
    mainIdent = item(header, 2);
    frames = new PythonFrames((List<?>) item(header, 3), (List<?>) item(header, 4));
    Snapshot latest = new Snapshot(item(after, 3));
    List<Snapshot> snapshots =
        ((List<?>) raw.get(5))
            .stream()
                .map(Snapshot::new)
                .filter(
                    each -> latest.task.equals(each.task) && each.threads.containsKey(mainIdent))
                .collect(Collectors.toList());
    double start = snapshots.get(0).time - snapshots.get(0).elapsed;
    double lastSignal = 0;
    for (Object signal : (List<?>) raw.get(4)) {
      lastSignal = Math.max(lastSignal, number(signal, 0));
      addRunning((List<?>) item(signal, 2), number(signal, 3), (String) item(signal, 4));
      start =
          latest.task.equals(item(signal, 1))
              ? Math.min(start, number(signal, 0) - number(signal, 3))
              : start;
    }
    start = Math.max(start, number(before, 0));
    double toEpoch = (Double) raw.get(1);
    report =
        new WorkerReport(
            (String) item(header, 0),
            ((Long) item(header, 1)).intValue(),
            latest.task,
            ReportLine.nanoTimeOf((long) ((start + toEpoch) * 1e6)),
            ReportLine.nanoTimeOf((long) ((latest.time + toEpoch) * 1e6)));
    double blocked = addSnapshots(new Snapshot(item(before, 3)), snapshots, lastSignal);
    double running = Math.max(0, latest.time - start - blocked);
    mainRunning.forEach(sample -> sample.wall = running * sample.cpu / mainCpu);
    double watcherCpu = number(after, 2) - number(before, 2);
    report.stacksCut = stacksCut;
    report.costMicros = (long) (watcherCpu * 1e6);
    addOtherThreads(number(after, 1) - number(before, 1) - watcherCpu);
    if (raw.get(6) != null) {
      addMemory((List<?>) raw.get(6));
    }
    sums.values().stream().filter(sample -> sample.stack.depth() > 0).forEach(report.samples::add);
  }

  /** Returns the time for which the main thread was blocked. */
  private double addSnapshots(Snapshot baseline, List<Snapshot> snapshots, double lastSignal) {
    double blocked = 0;
    int waitsForGil = 0;
    Snapshot previous = baseline;
    for (Snapshot each : snapshots) {
      List<?> trace = each.trace(mainIdent);
      Stack stack = frames.stackOf(trace);
      boolean helpersOwnWall = addHelpers(each, previous, stack);
      if (each.blocked) {
        blocked += each.elapsed;
        add(trace, stack, frames.blockedState(stack), helpersOwnWall ? 0 : each.elapsed, 0);
      } else if (each.time - lastSignal > OVERDUE_SECONDS) {
        double used = each.clock(mainIdent) - previous.clock(mainIdent);
        double cpu = Math.min(used, Math.min(each.elapsed, each.time - lastSignal));
        addRunning(trace, cpu, each.waitedForGil ? "" : NATIVE);
        waitsForGil += each.waitedForGil ? 1 : 0;
      }
      previous = each;
    }
    report.approximate = waitsForGil > snapshots.size() / 2 && mainCpu > WORTH_SAYING_SECONDS;
    return blocked;
  }

  /** As worker/helpers.py. Tells whether the helpers took the main thread's wall time. */
  private boolean addHelpers(Snapshot now, Snapshot before, Stack main) {
    List<Object> busy = new ArrayList<>(now.threads.keySet());
    busy.removeIf(
        ident ->
            ident.equals(mainIdent)
                || frames.blockedState(frames.stackOf(now.trace(ident))).equals(JOINING));
    boolean ownWall = !busy.isEmpty() && now.blocked && frames.blockedState(main).equals(JOINING);
    for (Object ident : busy) {
      double clock = now.clock(ident);
      double cpu = clock >= before.clock(ident) ? clock - before.clock(ident) : clock;
      boolean blocked = clock > 0 && cpu < BLOCKED_BELOW * now.elapsed;
      List<?> trace = now.trace(ident);
      add(
          trace,
          main.then(frames.stackOf(trace)),
          blocked ? Sample.WAITING : Sample.RUNNING,
          ownWall ? now.elapsed / busy.size() : 0,
          cpu);
    }
    return ownWall;
  }

  private void addRunning(List<?> trace, double cpu, String code) {
    if (cpu > 0) {
      Sample sum = sumOf(trace, frames.stackOf(trace), Sample.RUNNING, code);
      mainRunning.add(count(sum, 0, cpu));
      mainCpu += cpu;
    }
  }

  private void addOtherThreads(double processCpu) {
    double rest = processCpu - sums.values().stream().mapToDouble(sample -> sample.cpu).sum() / 1e9;
    if (report.task >= 0 && rest > SMALLEST_OTHER_CPU) {
      add(Collections.emptyList(), OTHER_THREADS, Sample.RUNNING, 0, rest).count = 0;
    }
  }

  private Sample add(List<?> trace, Stack stack, String state, double wall, double cpu) {
    return count(sumOf(trace, stack, state, ""), wall, cpu);
  }

  private void addMemory(List<?> memory) {
    for (Object rise : (List<?>) memory.get(0)) {
      List<?> trace = (List<?>) item(rise, 0);
      sumOf(trace, frames.stackOf(trace), Sample.RUNNING, "").memory += number(rise, 1);
    }
    report.size = (Long) memory.get(1);
    report.peak = (Long) memory.get(2);
  }

  private Sample sumOf(List<?> trace, Stack stack, String state, String code) {
    int line = frames.lineOf(trace);
    String source = frames.sourceOf(trace);
    String stored = state.equals(JOINING) ? Sample.WAITING : state;
    Sample sum =
        sums.computeIfAbsent(
            Arrays.asList(stack, line, source, stored, code),
            key -> new Sample(thread, stored, stack).withStack(stack));
    sum.line = line;
    sum.source = source;
    sum.code = code.isEmpty() ? null : code;
    return sum;
  }

  private Sample count(Sample sum, double wall, double cpu) {
    Stack stack = sum.stack;
    sum.count++;
    sum.wall += wall * 1e9;
    sum.cpu += cpu * 1e9;
    stacksCut += stack.depth() > 0 && stack.frame(0).equals(Stack.TRUNCATED) ? 1 : 0;
    return sum;
  }

  private static Object item(Object tuple, int index) {
    return ((List<?>) tuple).get(index);
  }

  private static double number(Object tuple, int index) {
    return ((Number) item(tuple, index)).doubleValue();
  }
}
