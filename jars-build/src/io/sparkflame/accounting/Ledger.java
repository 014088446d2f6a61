package io.sparkflame.accounting;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.Sample;
import io.sparkflame.util.SharedRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Turns slices into rows. Samples say where time went and clocks say how much there was, so the
 * samples of an account are scaled to its measured time. An account is one task or, for tasks too
 * short to have samples of their own, all such tasks of a stage.
 */
public final class Ledger {
  public static final String TASK_THREAD = "Executor task launch worker";
  public static final String FEEDER_THREAD = "stdout writer";

  private static final int INTERVALS_FOR_OWN_ACCOUNT =
      SharedRules.number("intervals_for_task_label");

  /** A sample may stand for this many intervals of later time that has no sample. */
  private static final int INTERVALS_TO_BORROW = 2;

  private static final int MAX_ACCOUNTS = 1000;

  /** A worker sets its own pace, which is slow while its tasks are short. */
  private static final long PYTHON_INTERVAL =
      TimeUnit.MILLISECONDS.toNanos(SharedRules.number("python_interval_ms"));

  /** An account's latest sample, and how much more time it may stand for. */
  private static final class Latest {
    final Sample sample;
    long spareNanos;

    Latest(Sample sample, long spareNanos) {
      this.sample = sample;
      this.spareNanos = spareNanos;
    }
  }

  private final Map<Labels, Latest> latest = new LinkedHashMap<>();

  /** Whether it has run long enough to keep its label. Until it has, or ends, its slices wait. */
  public static boolean hasOwnAccount(TrackedTask task, long intervalNanos) {
    long interval = task.usesPython ? Math.max(intervalNanos, PYTHON_INTERVAL) : intervalNanos;
    return task.wall() >= INTERVALS_FOR_OWN_ACCOUNT * interval;
  }

  public void settle(List<Slice> slices, long intervalNanos, Table table) {
    Map<Window, Map<Labels, List<Slice>>> accounts = new TreeMap<>();
    for (Slice slice : slices) {
      TrackedTask task = slice.task;
      Labels labels =
          hasOwnAccount(task, intervalNanos) ? task.labels.with(Label.TASK, task.id) : task.labels;
      accounts
          .computeIfAbsent(slice.window, window -> new HashMap<>())
          .computeIfAbsent(labels, key -> new ArrayList<>())
          .add(slice);
    }
    accounts.forEach(
        (window, byLabels) ->
            byLabels.forEach(
                (labels, account) -> enter(window, labels, account, intervalNanos, table)));
  }

  private void enter(
      Window window, Labels labels, List<Slice> account, long intervalNanos, Table table) {
    Sample unsampled = scale(labels, account, intervalNanos, table.coverage);
    List<Sample> samples = PythonJoin.join(account, table.coverage);
    samples.add(unsampled);
    Labels taskThread = labels.with(Label.THREAD, TASK_THREAD);
    account.forEach(slice -> slice.events.forEach(event -> event.addTo(table, window, taskThread)));
    Map<String, Labels> byThreadAndState = new HashMap<>();
    Map<Row, double[]> counts = new HashMap<>();
    double carriedWall = 0.5;
    for (Sample sample : samples) {
      carriedWall += sample.wall / 1000;
      long wall = (long) carriedWall;
      long cpu = Math.round(sample.cpu / 1000);
      if (wall > 0 || cpu > 0 || sample.count > 0 || sample.memory > 0) {
        Labels own =
            byThreadAndState.computeIfAbsent(
                sample.thread + sample.state + sample.source + sample.code,
                key ->
                    sample.label(
                        labels.with(Label.THREAD, sample.thread).with(Label.STATE, sample.state)));
        Row row = new Row(window, own, sample.stack, sample.line);
        double[] sums = counts.computeIfAbsent(row, key -> new double[4]);
        sums[0] += wall;
        sums[1] += cpu;
        sums[2] += sample.count;
        sums[3] += sample.memory;
        carriedWall -= wall;
      }
    }
    addRows(counts, table);
  }

  /** A worker's report may be shared by two slices, so counts have fractions, which are carried. */
  private static void addRows(Map<Row, double[]> sums, Table table) {
    double carried = 0.5;
    for (Map.Entry<Row, double[]> entry : sums.entrySet()) {
      Row row =
          entry
              .getKey()
              .add(Metric.WALL, (long) entry.getValue()[0])
              .add(Metric.CPU, (long) entry.getValue()[1])
              .add(Metric.MEMORY, Math.round(entry.getValue()[3]));
      if (row.weight() > 0 || row.get(Metric.MEMORY) > 0) {
        carried += entry.getValue()[2];
        row.count = (long) carried;
        carried -= row.count;
        table.add(row);
      }
    }
  }

  /** Scales the task threads' samples in place, and returns the time that none stands for. */
  private Sample scale(Labels labels, List<Slice> account, long intervalNanos, Coverage coverage) {
    List<Sample> samples = new ArrayList<>();
    long wall = 0;
    long cpu = 0;
    for (Slice slice : account) {
      samples.addAll(slice.samples);
      wall += slice.wall;
      cpu += slice.cpu;
    }
    coverage.add(Counter.TASK_US, wall / 1000);
    poolClocks(samples);
    long covered = wall;
    Sample newest =
        samples.stream().filter(sample -> sample.wall > 0).reduce(null, (one, next) -> next);
    if (newest != null) {
      latest.remove(labels);
      latest.put(labels, new Latest(newest, INTERVALS_TO_BORROW * intervalNanos));
      if (latest.size() > MAX_ACCOUNTS) {
        latest.remove(latest.keySet().iterator().next());
      }
    } else {
      covered = borrow(latest.get(labels), wall, account.get(0), samples);
    }
    double sampledWall = samples.stream().mapToDouble(sample -> sample.wall).sum();
    double sampledCpu = samples.stream().mapToDouble(sample -> sample.cpu).sum();
    // A thread that was never caught running did not use its CPU time in its waits.
    long coveredCpu =
        sampledCpu == 0
            ? 0
            : samples.stream().anyMatch(sample -> sample.count > 0) ? cpu : Math.min(cpu, covered);
    for (Sample sample : samples) {
      sample.cpu = sampledCpu > 0 ? coveredCpu * sample.cpu / sampledCpu : 0;
      sample.wall = sampledWall > 0 ? covered * sample.wall / sampledWall : 0;
    }
    Sample unsampled = new Sample(TASK_THREAD, null, Stack.UNSAMPLED);
    unsampled.count = 0;
    unsampled.wall = wall - covered;
    unsampled.cpu = cpu - coveredCpu;
    coverage.add(Counter.UNSAMPLED_US, (wall - covered) / 1000);
    return unsampled;
  }

  /** Each clock says how much running there was; the samples of both say where. */
  private static void poolClocks(List<Sample> samples) {
    List<Sample> pooled =
        samples.stream().filter(sample -> sample.isOfBothClocks).collect(Collectors.toList());
    double wall = pooled.stream().mapToDouble(sample -> sample.wall).sum();
    double cpu = pooled.stream().mapToDouble(sample -> sample.cpu).sum();
    for (Sample sample : pooled) {
      sample.wall = (wall > 0 ? wall : cpu) / pooled.size();
      sample.cpu = (cpu > 0 ? cpu : wall) / pooled.size();
    }
  }

  /** A sliver at a window's edge is most like the sample before it. Returns the time covered. */
  private static long borrow(Latest earlier, long wall, Slice slice, List<Sample> samples) {
    long covered = earlier == null ? 0 : Math.min(wall, earlier.spareNanos);
    if (covered > 0) {
      earlier.spareNanos -= covered;
      Sample standIn = earlier.sample.withStack(earlier.sample.stack);
      standIn.time = slice.to;
      standIn.wall = 1;
      standIn.cpu = standIn.isRunning() && samples.isEmpty() ? 1 : 0;
      slice.samples.add(standIn);
      samples.add(standIn);
    }
    return covered;
  }
}
