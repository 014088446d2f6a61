package io.sparkflame.accounting;

import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Decides which tasks keep their labels once a window has more rows than can be stored. Doing so as
 * rows arrive costs far less than coarsening them afterwards. Within one window all running tasks
 * look alike, so each task's time is added up over the windows.
 */
public final class SlowestTasks {
  private static final int KEPT_PER_STAGE = 3;
  private static final int MAX_STAGES = 1000;
  private static final int MAX_TASKS = 50_000;

  /** Both are in the order of their last use. */
  private final Map<String, Long> taskTimes = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<String, Map<String, Long>> slowestByStage =
      new LinkedHashMap<>(16, 0.75f, true);
  private final Interner<Labels> coarse = new Interner<>(10_000);

  /** Adds the table. If room is short, only a stage's slowest tasks so far keep their labels. */
  public void add(Table table, Table pending, boolean isRoomShort) {
    Map<Labels, long[]> times = new IdentityHashMap<>();
    for (Row row : table.rows()) {
      times.computeIfAbsent(row.labels, labels -> new long[1])[0] +=
          row.get(Metric.WALL) > 0 ? row.get(Metric.WALL) : row.weight();
    }
    times.forEach((labels, time) -> count(labels, time[0]));
    if (!isRoomShort) {
      pending.addAll(table);
      return;
    }
    Map<Labels, Labels> admitted = new IdentityHashMap<>();
    times.forEach(
        (labels, time) -> {
          String task = labels.get(Label.TASK);
          boolean stays =
              labels.isDriver()
                  || slowestByStage
                      .getOrDefault(labels.get(Label.STAGE), Collections.emptyMap())
                      .containsKey(task);
          admitted.put(
              labels,
              stays
                  ? labels
                  : coarse.intern(labels.without(Label.TASK, Label.EXECUTOR, Label.HOST)));
          if (!stays) {
            pending.coverage.add(Counter.COARSENED_US, task == null ? 0 : time[0]);
            pending.coverage.note(Coarsener.LOST_EXECUTORS);
          }
        });
    for (Row row : table.rows()) {
      pending.at(row.window, admitted.get(row.labels), row.stack, row.line).add(row);
    }
    pending.addAllButRows(table);
  }

  private void count(Labels labels, long time) {
    String task = labels.get(Label.TASK);
    if (task == null) {
      return;
    }
    Map<String, Long> slowest =
        slowestByStage.computeIfAbsent(labels.get(Label.STAGE), stage -> new HashMap<>());
    slowest.put(task, taskTimes.merge(task, time, Long::sum));
    if (slowest.size() > KEPT_PER_STAGE) {
      slowest.remove(Collections.min(slowest.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    forgetOldest(taskTimes, MAX_TASKS);
    forgetOldest(slowestByStage, MAX_STAGES);
  }

  private static void forgetOldest(Map<String, ?> map, int limit) {
    if (map.size() > limit) {
      map.remove(map.keySet().iterator().next());
    }
  }
}
