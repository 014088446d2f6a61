package io.sparkflame.memory;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Sample;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One Python worker: how it grew from task to task, and its last state. */
final class WorkerHistory {
  private static final long WORTH_TELLING = 128 << 20;
  private static final long NOTABLE_BYTES = 16 << 20;
  private static final int MAX_SIZES = 24;
  private static final int LAST_FRAMES = 12;

  final long pid;
  long peak;
  boolean hasEnded;

  private final long start = System.currentTimeMillis();
  private long end;
  private long size;

  /** When it last rose notably above the size that follows, which sinks with it. */
  private long grew;

  private long risenSize;
  private long tasks;
  private long task;
  private Integer stage;
  private Sample lastSample;
  private long addressSpace;
  private long addressSpaceLimit;
  private Map<String, Object> atPeak;

  private Holders inTask = new Holders();
  private final Holders sinceFirstTask = new Holders();

  /** The number of a task, and the size after it; of every stride-th task, and of the latest. */
  private final List<long[]> sizes = new ArrayList<>();

  private long stride = 1;
  private long toldSize;
  private long toldPeak;
  private long toldTasks;

  WorkerHistory(long pid) {
    this.pid = pid;
  }

  void add(WorkerReport report, Integer ofStage) {
    if (report.tasksBegun() != tasks) {
      inTask = new Holders();
      lastSample = null;
    }
    tasks = report.tasksBegun();
    stage = ofStage == null && task == report.task ? stage : ofStage;
    task = report.task;
    double grown = report.samples.stream().mapToDouble(sample -> sample.memory).sum();
    inTask.release(size + grown - Math.max(report.size, report.peak));
    for (Sample sample : report.samples) {
      lastSample = sample.count > 0 ? sample : lastSample;
      if (sample.memory > 0) {
        inTask.add(sample, task);
        if (!sizes.isEmpty()) {
          sinceFirstTask.add(sample, task);
        }
      }
    }
    reach(report.size, report.peak);
    inTask.release(report.peak - report.size);
    if (report.last) {
      noteTaskEnd();
    }
  }

  /** Takes null for a process that was not found. Python cannot report from within one call. */
  void update(ProcessSize now) {
    hasEnded = now == null || now.resident == 0;
    if (!hasEnded) {
      // Spark sets it as the first task starts, and it cannot be read once the worker has died.
      if (addressSpaceLimit == 0 && addressSpace == 0) {
        addressSpaceLimit = ProcessSize.addressSpaceLimit(pid);
      }
      addressSpace = now.highestAddressSpace;
      reach(now.resident, now.resident);
    }
  }

  private void reach(long now, long highest) {
    size = now;
    end = System.currentTimeMillis();
    // Starting up and importing is no sign of trouble.
    boolean hasRisen = now - risenSize >= NOTABLE_BYTES;
    grew = hasRisen && now >= 2 * WORTH_TELLING ? end : grew;
    risenSize = hasRisen ? now : Math.min(now, risenSize);
    // What a long call took is known only after the peak was first seen.
    if (highest >= peak - peak / 16 && (highest > peak || task == (Long) atPeak.get("task"))) {
      peak = Math.max(peak, highest);
      atPeak = state(peak);
    }
  }

  private void noteTaskEnd() {
    if (sizes.size() > 1 && sizes.get(sizes.size() - 1)[0] % stride != 0) {
      sizes.remove(sizes.size() - 1);
    }
    if (sizes.size() >= MAX_SIZES) {
      stride *= 2;
      sizes.subList(1, sizes.size()).removeIf(each -> each[0] % stride != 0);
    }
    sizes.add(new long[] {tasks, size});
  }

  boolean hasNews(boolean isLast) {
    long notable = Math.max(NOTABLE_BYTES, toldSize / 16);
    return peak >= WORTH_TELLING
        && (peak - toldPeak >= notable
            || Math.abs(size - toldSize) >= notable
            || hasEnded
            || tasks > toldTasks + (isLast ? 0 : toldTasks / 4));
  }

  /** Its entry of docs/format.md. */
  Map<String, Object> tell(long id, String executor) {
    toldSize = size;
    toldPeak = peak;
    toldTasks = tasks;
    Map<String, Object> last = state(size);
    if (lastSample != null) {
      Stack stack = lastSample.stack;
      String[] frames = new String[Math.min(LAST_FRAMES, stack.depth())];
      Arrays.setAll(frames, index -> stack.frame(stack.depth() - frames.length + index));
      last.put("stack", Arrays.asList(frames));
      last.put("source", lastSample.label(Labels.NONE).get(Label.SOURCE));
    }
    Map<String, Object> json = Json.object("id", id, "executor", executor, "pid", pid);
    json.put("start", start * 1000);
    json.put("end", end * 1000);
    json.put("grew", grew * 1000);
    json.put("ended", hasEnded);
    json.put("peak", atPeak);
    json.put("last", last);
    json.put("sizes", sizes);
    json.put("growth", sinceFirstTask.largest());
    json.put("address_bytes", addressSpace);
    json.put("address_limit_bytes", addressSpaceLimit);
    return json;
  }

  private Map<String, Object> state(long bytes) {
    return Json.object("size_bytes", bytes, "task", task, "stage", stage, "held", inTask.largest());
  }
}
