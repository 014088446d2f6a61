package io.sparkflame.workload;

import io.sparkflame.accounting.SimulatedTasks;
import io.sparkflame.config.Settings;
import io.sparkflame.driver.Collector;
import io.sparkflame.driver.ExecutorTracker;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Window;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.spark.Plans;
import io.sparkflame.store.Archive;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.scheduler.TaskLocality;
import org.apache.spark.sql.execution.SparkPlanInfo;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map$;
import scale.Driver;
import scale.Replay;

/**
 * Both sides in one JVM on a simulated clock, with a new query, stage and generated class in every
 * window. Takes the folded stacks, the windows and the tasks in each, and prints the live heap.
 */
public final class LongRun {
  private static final long WINDOW = 10_000;

  private LongRun() {}

  private static SparkPlanInfo node(String name, SparkPlanInfo... children) {
    // Scala 2.12 and 2.13 share no converter.
    scala.collection.immutable.List<SparkPlanInfo> list = List$.MODULE$.empty();
    for (int index = children.length - 1; index >= 0; index--) {
      list = new $colon$colon<>(children[index], list);
    }
    return new SparkPlanInfo(
        name, name + " [a#1, b#2]", list, Map$.MODULE$.empty(), List$.MODULE$.empty());
  }

  public static void main(String[] arguments) throws Exception {
    Replay replay = new Replay(arguments[0]);
    int windows = Integer.parseInt(arguments[1]);
    int tasks = Integer.parseInt(arguments[2]);
    Archive archive = new Archive(new Settings(Collections.emptyMap(), ""), Archive.defaultBytes());
    Workload workload = new Workload();
    ExecutorTracker roster = new ExecutorTracker();
    long[] now = {1_800_000_000_000L};
    Collector collector =
        new Collector(
            archive,
            roster,
            WINDOW,
            (stage, ids) -> {},
            table -> {},
            table -> workload.annotate(table, now[0]));
    SimulatedTasks executor = new SimulatedTasks();
    Redactor redactor = new Redactor(key -> null);
    SparkPlanInfo plan =
        node("WholeStageCodegen (1)", node("HashAggregate", node("Project", node("Range"))));
    roster.added("1");
    long empty = Driver.liveHeap();
    List<Long> heaps = new ArrayList<>();
    for (int id = 0; id < windows; id++) {
      QueryRun query =
          new QueryRun(
              id, "batch " + id, "stream.py:12", now[0], new Plan(Plans.of(plan), redactor));
      workload.add(query);
      StageRun stage = new StageRun(id, "start at stream.py:12", now[0], query);
      stage.codegens.add(1);
      workload.add(stage);
      for (int task = 0; task < tasks; task++) {
        TaskInfo info =
            new TaskInfo(
                (long) id * tasks + task, task, 0, now[0], "1", "host", TaskLocality.ANY(), false);
        roster.taskStarted("1");
        stage.taskStarted(info.taskId(), now[0]);
        stage.taskEnded(new TaskFigures(info, TaskMetrics.empty()), true);
        roster.taskEnded("1", id, 100);
      }
      executor.ship(
          executor.run(id, tasks, Window.around(now[0], WINDOW), replay::next), collector);
      now[0] += WINDOW;
      stage.complete(now[0]);
      workload.ended(stage);
      query.end = now[0];
      workload.ended(query);
      collector.seal(now[0], false, Collections.emptySet());
      if ((id + 1) % (windows / 7) == 0) {
        heaps.add(Driver.liveHeap() - empty);
      }
    }
    long kept =
        archive.segments().stream()
            .flatMap(each -> each.rows.stream())
            .mapToLong(row -> row.get(Metric.WALL))
            .sum();
    System.out.println(
        Json.write(
            Json.object(
                "heaps",
                heaps,
                "kept",
                kept / (1e5 * windows * tasks),
                "segments",
                archive.segments().size())));
  }
}
