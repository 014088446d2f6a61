package io.sparkflame.accounting;

import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.FollowedTasks;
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
  private static final int MAX_STAGES = 1000;
  private static final int MAX_TASKS = 50_000;

  /** An executor that was asked to slow down may be silent for as long. */
  private static final int QUIET_WINDOWS = 2;

  private static final class Stage {
    final Map<String, Long> slowest = new HashMap<>();

    /** Typical tasks, each with the last window in which it was seen. */
    final Map<String, Long> drawn = new HashMap<>();

    long lastDraw = -1;
    long lastSeen;

    boolean follows(String task) {
      return slowest.containsKey(task) || drawn.containsKey(task);
    }
  }

  /** Both are in the order of their last use. */
  private final Map<String, Long> taskTimes = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<String, Stage> stages = new LinkedHashMap<>(16, 0.75f, true);
  private long window;
  private final Interner<Labels> coarse = new Interner<>(10_000);

  /** Adds the table. If room is short, only a stage's slowest and drawn tasks keep their labels. */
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
          Stage stage = stages.get(labels.get(Label.STAGE));
          boolean stays = labels.isDriver() || stage != null && stage.follows(task);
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
    Stage stage = stages.computeIfAbsent(labels.get(Label.STAGE), id -> new Stage());
    stage.lastSeen = window;
    boolean mayDraw = stage.lastDraw < window && stage.drawn.size() < FollowedTasks.DRAWN;
    if (mayDraw && !taskTimes.containsKey(task)) {
      stage.drawn.put(task, window);
      stage.lastDraw = window;
    }
    stage.drawn.replace(task, window);
    Map<String, Long> slowest = stage.slowest;
    slowest.put(task, taskTimes.merge(task, time, Long::sum));
    if (slowest.size() > FollowedTasks.SLOWEST) {
      slowest.remove(Collections.min(slowest.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    forgetOldest(taskTimes, MAX_TASKS);
    forgetOldest(stages, MAX_STAGES);
  }

  /** Tells a crowded window's table which tasks must keep their labels as it is coarsened. */
  public void endWindow(Table sealed, boolean isCrowded) {
    for (Stage stage : stages.values()) {
      if (stage.lastSeen == window) {
        stage.drawn.values().removeIf(seen -> seen < window - QUIET_WINDOWS);
        if (isCrowded) {
          stage.slowest.forEach((task, time) -> sealed.followed.add(task, time, false));
          stage
              .drawn
              .keySet()
              .forEach(x -> sealed.followed.add(x, taskTimes.getOrDefault(x, 0L), true));
        }
      }
    }
    window++;
  }

  private static void forgetOldest(Map<String, ?> map, int limit) {
    if (map.size() > limit) {
      map.remove(map.keySet().iterator().next());
    }
  }
}
