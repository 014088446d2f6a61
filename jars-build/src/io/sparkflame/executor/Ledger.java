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
import java.util.List;
import java.util.Map;

/**
 * Turns slices into rows. Samples say where time went and clocks say how much there was, so the
 * samples of an account are scaled to its measured time. An account is one task or, for tasks too
 * short to have samples of their own, all such tasks of a stage.
 */
final class Ledger {
  static final String TASK_THREAD = "Executor task launch worker";

  private static final int INTERVALS_FOR_OWN_ACCOUNT = 2;

  private Ledger() {}

  static Message settle(List<Slice> slices, long intervalNanos) {
    Message message = new Message();
    Map<Window, Map<Labels, List<Slice>>> accounts = new HashMap<>();
    for (Slice slice : slices) {
      TrackedTask task = slice.task;
      boolean isLong = task.wall() >= INTERVALS_FOR_OWN_ACCOUNT * intervalNanos;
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

  private static void enter(Window window, Labels labels, List<Slice> account, Message message) {
    Map<String, Labels> byThreadAndState = new HashMap<>();
    double carriedWall = 0.5;
    double carriedCount = 0.5;
    for (Sample sample : scaled(account, message.table.coverage)) {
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

  private static List<Sample> scaled(List<Slice> account, Coverage coverage) {
    List<Sample> samples = new ArrayList<>();
    long wall = 0;
    long cpu = 0;
    for (Slice slice : account) {
      samples.addAll(slice.samples);
      wall += slice.wall;
      cpu += slice.cpu;
    }
    coverage.add(Counter.TASK_US, wall / 1000);
    if (samples.isEmpty()) {
      samples.add(standIn(account));
      if (samples.get(0).stack == Stack.UNSAMPLED) {
        coverage.add(Counter.UNSAMPLED_US, wall / 1000);
      }
    }
    double sampledWall = samples.stream().mapToDouble(sample -> sample.wall).sum();
    double sampledCpu = samples.stream().mapToDouble(sample -> sample.cpu).sum();
    for (Sample sample : samples) {
      sample.cpu = sampledCpu > 0 ? cpu * sample.cpu / sampledCpu : 0;
      sample.wall = wall * sample.wall / sampledWall;
    }
    if (sampledCpu == 0) {
      // The thread was never caught running, and its waits did not use this CPU.
      Sample unseen = new Sample(TASK_THREAD, null, Stack.UNSAMPLED);
      unseen.cpu = cpu;
      unseen.count = 0;
      samples.add(unseen);
    }
    return samples;
  }

  /** The sliver of a long task at a window's edge is most like that task's nearest sample. */
  private static Sample standIn(List<Slice> account) {
    Slice first = account.get(0);
    Sample nearest = account.size() == 1 ? first.task.lastSample : null;
    Sample standIn =
        nearest == null
            ? new Sample(TASK_THREAD, null, Stack.UNSAMPLED)
            : nearest.withStack(nearest.stack);
    standIn.wall = 1;
    standIn.cpu = standIn.isRunning() ? 1 : 0;
    standIn.count = 0;
    first.samples.add(standIn);
    return standIn;
  }
}
