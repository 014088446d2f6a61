package io.sparkflame.driver;

import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Decides which tasks keep their labels once a window has more rows than can be stored. Doing so as
 * rows arrive costs far less than coarsening them afterwards.
 */
final class Admission {
  private static final int SLOWEST_TASKS = 3;

  private final Map<String, PriorityQueue<Long>> slowestByStage = new HashMap<>();
  private final Interner<Labels> coarse = new Interner<>(10_000);

  /** Adds the table. Only a task that is among its stage's slowest so far stays apart. */
  void addCoarsely(Table table, Table pending) {
    Map<String, Long> taskTimes = new HashMap<>();
    Map<Labels, long[]> times = new IdentityHashMap<>();
    for (Row row : table.rows()) {
      times.computeIfAbsent(row.labels, labels -> new long[1])[0] += row.weight();
    }
    times.forEach((labels, time) -> taskTimes.merge(labels.get(Label.TASK), time[0], Long::sum));

    Map<String, Boolean> staysApart = new HashMap<>();
    Map<Labels, Labels> admitted = new IdentityHashMap<>();
    times.forEach(
        (labels, time) -> {
          String task = labels.get(Label.TASK);
          boolean stays =
              labels.isDriver()
                  || task != null
                      && staysApart.computeIfAbsent(
                          task, key -> isSlowest(labels, taskTimes.get(task)));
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
    pending.coverage.addAll(table.coverage);
  }

  private boolean isSlowest(Labels labels, long time) {
    PriorityQueue<Long> slowest =
        slowestByStage.computeIfAbsent(labels.get(Label.STAGE), stage -> new PriorityQueue<>());
    if (slowest.size() == SLOWEST_TASKS) {
      if (time <= slowest.peek()) {
        return false;
      }
      slowest.poll();
    }
    return slowest.add(time);
  }
}
