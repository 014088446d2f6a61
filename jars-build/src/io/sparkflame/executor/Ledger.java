package io.sparkflame.executor;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.Sample;
import io.sparkflame.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Turns slices into rows. Samples say where time went and clocks say how much there was, so the
 * samples of an account are scaled to its measured time. An account is one task or, for tasks too
 * short to have samples of their own, all such tasks of a stage.
 */
final class Ledger {
  static final String TASK_THREAD = "Executor task launch worker";

  private static final int INTERVALS_FOR_OWN_ACCOUNT = 2;

  private static final int MAX_STAGES = 100;

  /** A worker sets its own pace, which is slow while its tasks are short. */
  private static final long PYTHON_INTERVAL = TimeUnit.MILLISECONDS.toNanos(200);

  private final Map<Labels, Sample> latestOfShortTasks = new LinkedHashMap<>();

  Message settle(List<Slice> slices, long intervalNanos) {
    Message message = new Message();
    Map<Window, Map<Labels, List<Slice>>> accounts = new HashMap<>();
    for (Slice slice : slices) {
      TrackedTask task = slice.task;
      long interval =
          task.links.isEmpty() ? intervalNanos : Math.max(intervalNanos, PYTHON_INTERVAL);
      boolean isLong = task.lifetime() >= INTERVALS_FOR_OWN_ACCOUNT * interval;
      accounts
          .computeIfAbsent(slice.window, window -> new HashMap<>())
          .computeIfAbsent(
              isLong ? task.labels.with(Label.TASK, task.id) : task.labels,
              labels -> new ArrayList<>())
          .add(slice);
      if (slice.last) {
        message.tasksEnded.merge(task.stage, 1, Integer::sum);
      }
    }
    accounts.forEach(
        (window, byLabels) ->
            byLabels.forEach((labels, account) -> enter(window, labels, account, message)));
    return message;
  }

  private void enter(Window window, Labels labels, List<Slice> account, Message message) {
    // A thread that was never caught running did not use its CPU time in its waits.
    Sample neverSeenRunning = unsampled();
    neverSeenRunning.cpu = scale(labels, account, message.table.coverage);
    List<Sample> samples = PythonJoin.join(account, message.table.coverage);
    samples.add(neverSeenRunning);
    Labels taskThread = labels.with(Label.THREAD, TASK_THREAD);
    account.forEach(
        slice -> slice.events.forEach(hit -> hit.addTo(message.table, window, taskThread)));
    Map<String, Labels> byThreadAndState = new HashMap<>();
    double carriedWall = 0.5;
    double carriedCount = 0.5;
    for (Sample sample : samples) {
      carriedWall += sample.wall / 1000;
      carriedCount += sample.count;
      long wall = (long) carriedWall;
      long cpu = Math.round(sample.cpu / 1000);
      if (wall > 0 || cpu > 0) {
        Labels own =
            byThreadAndState.computeIfAbsent(
                sample.thread + sample.state,
                key -> labels.with(Label.THREAD, sample.thread).with(Label.STATE, sample.state));
        Row row = message.table.at(window, own, sample.stack, sample.line);
        row.add(Metric.WALL, wall).add(Metric.CPU, cpu).count += (long) carriedCount;
        carriedWall -= wall;
        carriedCount -= (long) carriedCount;
      }
    }
  }

  /** Scales the task threads' samples in place, and returns the CPU time that none stands for. */
  private long scale(Labels labels, List<Slice> account, Coverage coverage) {
    List<Sample> samples = new ArrayList<>();
    long wall = 0;
    long cpu = 0;
    for (Slice slice : account) {
      samples.addAll(slice.samples);
      wall += slice.wall;
      cpu += slice.cpu;
    }
    coverage.add(Counter.TASK_US, wall / 1000);
    Sample latest =
        samples.stream().filter(sample -> sample.wall > 0).reduce(null, (one, next) -> next);
    if (latest == null) {
      Sample standIn = standIn(labels, account.get(0));
      standIn.cpu = samples.isEmpty() ? standIn.cpu : 0;
      samples.add(standIn);
      if (standIn.stack == Stack.UNSAMPLED) {
        coverage.add(Counter.UNSAMPLED_US, wall / 1000);
      }
    } else if (labels.get(Label.TASK) == null) {
      latestOfShortTasks.keySet().removeIf(stage -> latestOfShortTasks.size() > MAX_STAGES);
      latestOfShortTasks.put(labels, latest);
    }
    double sampledWall = samples.stream().mapToDouble(sample -> sample.wall).sum();
    double sampledCpu = samples.stream().mapToDouble(sample -> sample.cpu).sum();
    for (Sample sample : samples) {
      sample.cpu = sampledCpu > 0 ? cpu * sample.cpu / sampledCpu : 0;
      sample.wall = wall * sample.wall / sampledWall;
    }
    return sampledCpu > 0 ? 0 : cpu;
  }

  /** A sliver at a window's edge is most like the nearest sample of the same account. */
  private Sample standIn(Labels labels, Slice slice) {
    Sample nearest =
        labels.get(Label.TASK) == null ? latestOfShortTasks.get(labels) : slice.task.lastSample;
    Sample standIn = nearest == null ? unsampled() : nearest.withStack(nearest.stack);
    standIn.time = slice.to;
    standIn.wall = 1;
    standIn.cpu = standIn.isRunning() ? 1 : 0;
    slice.samples.add(standIn);
    return standIn;
  }

  private static Sample unsampled() {
    Sample sample = new Sample(TASK_THREAD, null, Stack.UNSAMPLED);
    sample.count = 0;
    return sample;
  }
}
