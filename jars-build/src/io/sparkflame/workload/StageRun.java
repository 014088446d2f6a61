package io.sparkflame.workload;

import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** One stage over all its attempts, in memory that does not grow with its tasks. */
final class StageRun {
  private static final int SLOWEST = 3;
  private static final int RESERVOIR = 101;
  private static final int MAX_EXECUTORS = 2000;
  private static final Comparator<TaskFigures> BY_TIME =
      Comparator.comparingLong(TaskFigures::wall);

  final int id;

  /** Null outside SQL. */
  final QueryRun query;

  final Set<Integer> codegens = new HashSet<>();
  final Set<Long> accumulators = new HashSet<>();
  List<PlanFragment> fragments = Collections.emptyList();

  /** The query that its own runs within, as under foreachBatch; null if there is none. */
  QueryRun outer;

  /** The parts of a plan that compute an RDD which this stage's own plan reads. */
  List<PlanFragment> upstream = Collections.emptyList();

  /** Milliseconds since the epoch; zero while it runs. */
  long end;

  int succeeded;

  /** Its earlier attempts were stored and then forgotten, and must not be written over. */
  boolean isLateRetry;

  /** The line that ran its job; null if that is unknown. */
  String source;

  /** How many tasks it has to run. */
  int partitions;

  /** The ids of its running tasks that are the first on their cores. */
  final Set<Long> firstTasks = new HashSet<>();

  /** It had ended once, so its tasks now redo work whose output was lost. */
  boolean isRedone;

  int attempts = 1;
  int keptFailures;

  private long firstTask = Long.MAX_VALUE;
  private long wastedMicros;
  private String error;
  private double coreSum;
  private long coreCount;

  private final String name;
  private long storedEnd;
  private final long start;
  private final TaskFigures total = new TaskFigures();
  private final List<TaskFigures> slowest = new ArrayList<>();
  private final List<TaskFigures> reservoir = new ArrayList<>();
  private final Map<String, TaskFigures> byExecutor = new HashMap<>();
  private long firstLaunch;
  private int running;
  private int mostRunning;
  private int failed;

  StageRun(int id, String name, long start, QueryRun query) {
    this.id = id;
    this.name = name;
    this.start = start;
    this.query = query;
  }

  /** A stage that adaptive execution has since dropped from the plan keeps what it had. */
  void findInPlan() {
    if (query != null) {
      List<PlanFragment> found = query.plan.fragmentsOf(accumulators, codegens);
      fragments = found.isEmpty() ? fragments : found;
    }
    // Spark 4 shows the plan behind an RDD below its scan; Spark 3.5 has it only in the outer
    // query.
    upstream =
        fragments.stream()
            .filter(each -> each.outlet != null && each.outlet.readsRdd())
            .collect(Collectors.toList());
    if (upstream.isEmpty()
        && outer != null
        && !accumulators.isEmpty()
        && fragments.stream()
            .anyMatch(own -> own.operators.stream().anyMatch(Operator::readsRdd))) {
      upstream = outer.plan.fragmentsOf(accumulators, codegens);
    }
  }

  Set<PlanFragment> allFragments() {
    Set<PlanFragment> all = new LinkedHashSet<>(fragments);
    all.addAll(upstream);
    return all;
  }

  /** The cores that the cluster has; called as its tasks start and end. */
  void sawCores(int cores) {
    coreSum += cores;
    coreCount += cores > 0 ? 1 : 0;
  }

  /** The error is null for a task that only redid lost work. */
  void wasted(long micros, String why) {
    wastedMicros += micros;
    error = error == null ? why : error;
  }

  boolean hasError() {
    return error != null;
  }

  void taskStarted(long task, long launch) {
    firstTask = Math.min(firstTask, task);
    firstLaunch = firstLaunch == 0 ? launch : firstLaunch;
    mostRunning = Math.max(mostRunning, ++running);
  }

  /** The figures are null for a task that was lost with its executor. */
  void taskEnded(TaskFigures task, boolean hasSucceeded) {
    running--;
    if (task != null) {
      total.add(task);
    }
    if (task == null || !hasSucceeded) {
      failed++;
      return;
    }
    succeeded++;
    if (byExecutor.size() < MAX_EXECUTORS || byExecutor.containsKey(task.executor)) {
      byExecutor.computeIfAbsent(task.executor, executor -> new TaskFigures()).add(task);
    }
    slowest.add(task);
    slowest.sort(BY_TIME.reversed());
    slowest.subList(Math.min(SLOWEST, slowest.size()), slowest.size()).clear();
    int place = ThreadLocalRandom.current().nextInt(succeeded);
    if (reservoir.size() < RESERVOIR) {
      reservoir.add(task);
    } else if (place < RESERVOIR) {
      reservoir.set(place, task);
    }
  }

  /** Once it has ended, only the executors of its slowest tasks are of interest. */
  void complete(long time) {
    end = time;
    byExecutor.keySet().removeIf(name -> slowest.stream().noneMatch(t -> t.executor.equals(name)));
  }

  void describeIn(WorkloadRecords workload, long now) {
    if (isLateRetry) {
      return;
    }
    Map<String, Object> json = Json.object("id", id, "name", name);
    json.put("query", query == null ? null : query.id);
    json.put("source", source);
    json.put("start", (firstLaunch == 0 ? start : firstLaunch) * 1000);
    // Readers keep the entry that reaches furthest, and news of an end can come late.
    storedEnd = Math.max(storedEnd, end == 0 ? now : end);
    json.put("end", storedEnd * 1000);
    json.put("running", end == 0);
    json.put("slots", mostRunning);
    json.put("failed", failed);
    json.put("partitions", partitions);
    json.put("cores", Math.round(coreSum / Math.max(1, coreCount)));
    json.put("submitted", start * 1000);
    if (firstLaunch > 0) {
      json.put("first_task", firstTask);
    }
    if (wastedMicros > 0 || attempts > 1) {
      json.put("attempts", attempts);
      json.put("wasted_us", wastedMicros);
      json.put("error", error);
    }
    json.put("total", total.toJson());
    if (succeeded > 1) {
      reservoir.sort(BY_TIME);
      json.put("median", reservoir.get((reservoir.size() - 1) / 2).toJson());
      json.put("slowest", slowest.stream().map(TaskFigures::toJson).collect(Collectors.toList()));
      TaskFigures there = byExecutor.get(slowest.get(0).executor);
      json.put("slowest_executor", there == null ? null : there.toJson());
    }
    workload.put(WorkloadRecords.Kind.STAGES, id, total.wall(), json);
  }

  long taskTime() {
    return total.wall();
  }
}
