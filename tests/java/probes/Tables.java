package probes;

import io.sparkflame.driver.Collector;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import java.util.Random;

/** Makes tables for the tests to push through the real classes. */
public final class Tables {
  private Tables() {}

  /** Adds one row of a task; the stack is folded text, and the wall is in microseconds. */
  public static void add(Table table, long millis, int stage, long task, String stack, long wall) {
    Labels labels =
        Labels.NONE
            .with(Label.ROLE, "executor")
            .with(Label.EXECUTOR, task % 7)
            .with(Label.STAGE, stage)
            .with(Label.TASK, task);
    table
        .at(Window.around(millis, 10_000), labels, new Stack(stack.split(";")), 0)
        .add(Metric.WALL, wall)
        .count++;
  }

  /** Rows of one millisecond each. */
  public static Table random(long seed, long millis, int rows, int tasks, int leaves) {
    Random random = new Random(seed);
    Table table = new Table();
    for (int row = 0; row < rows; row++) {
      int task = random.nextInt(tasks);
      int leaf = random.nextInt(leaves);
      add(table, millis, task % 3, task, "root;branch" + leaf % 5 + ";leaf" + leaf, 1000);
    }
    return table;
  }

  /**
   * A window of 200 tasks, in stages of six windows. A task lasts two windows, and has 40 ms in
   * each. The last one to report lasts for its whole stage.
   */
  public static void crowd(Collector collector, long start, int window) {
    Random random = new Random(window);
    int stage = window / 6;
    for (int core = 0; core < 200; core++) {
      long task = core == 199 ? 1_000_000 + stage : window / 2 * 1000 + core;
      Table table = new Table();
      for (int row = 0; row < 40; row++) {
        add(table, start + window * 10_000L, stage, task, "root;leaf" + random.nextInt(600), 1000);
      }
      collector.add(table);
    }
  }

  public static long wall(Table table) {
    return table.rows().stream().mapToLong(row -> row.get(Metric.WALL)).sum();
  }
}
