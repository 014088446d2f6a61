package io.sparkflame.model;

import io.sparkflame.model.Coverage.Counter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Shrinks a table by giving up detail, the least useful first. Totals never change. */
public final class Coarsener {
  public static final String LOST_EXECUTORS =
      "to stay within its bounds, some time lost its executor label";

  private static final int RECORD_BYTES_PER_ROW = 40;
  private static final int ROWS_PER_POINT = 24;
  private static final Stack TRUNCATED = new Stack(Stack.TRUNCATED);

  private final Table table;
  private final int maxRows;

  private Coarsener(Table table, int maxRows) {
    this.table = table;
    this.maxRows = maxRows;
  }

  public static void shrink(Table table, int maxRows, int maxStacks) {
    shrink(table, maxRows, maxRows, maxStacks);
  }

  /** Between the two numbers of rows, it keeps all stacks, stages and telling tasks. */
  public static void shrink(Table table, int wantedRows, int maxRows, int maxStacks) {
    table.workload.shrink((long) wantedRows * RECORD_BYTES_PER_ROW, table.coverage);
    table.memory.shrink(Math.max(2, wantedRows / ROWS_PER_POINT), table.coverage);
    Coarsener gentle = new Coarsener(table, wantedRows);
    if (table.size() > maxStacks) {
      gentle.keepHeaviestStacks(maxStacks);
    }
    if (gentle.tooLarge()) {
      gentle.giveUpTasksAndWindows();
      new Coarsener(table, maxRows).giveUpStagesAndStacks();
    }
  }

  private boolean tooLarge() {
    return table.size() > maxRows;
  }

  private void giveUpTasksAndWindows() {
    Set<String> telling = table.followed.keepTelling(table.rows());
    relabel(
        labels -> telling.contains(labels.get(Label.TASK)) ? labels : labels.without(Label.TASK));
    widenWindows(30);
    relabel(
        labels ->
            labels.get(Label.TASK) != null || labels.get(Label.STAGE) == null
                ? labels
                : labels.without(Label.EXECUTOR, Label.HOST));
    widenWindows(1);
  }

  private void giveUpStagesAndStacks() {
    relabel(labels -> labels.without(Label.TASK, Label.EXECUTOR, Label.HOST));
    for (int kept = maxRows / 4; tooLarge(); kept /= 2) {
      keepHeaviestLabels(kept / 4);
      if (tooLarge()) {
        keepHeaviestStacks(kept);
      }
      if (kept == 0) {
        return;
      }
    }
  }

  private void keepHeaviestLabels(int count) {
    Set<Labels> kept = new HashSet<>(heaviest(weights(row -> row.labels), count));
    relabel(
        labels ->
            kept.contains(labels) ? labels : Labels.NONE.with(Label.ROLE, labels.get(Label.ROLE)));
  }

  private void relabel(UnaryOperator<Labels> coarser) {
    if (!tooLarge()) {
      return;
    }
    Map<Labels, Labels> results = new HashMap<>();
    for (Row row : table.takeRows()) {
      Labels labels = results.computeIfAbsent(row.labels, coarser);
      table.at(row.window, labels, row.stack, row.line).add(row);
      // Time is counted when it first loses a task's label, so never twice.
      if (row.labels.get(Label.TASK) != null && labels.get(Label.TASK) == null) {
        table.coverage.add(Counter.COARSENED_US, row.weight());
      }
      if (row.labels.get(Label.EXECUTOR) != null && labels.get(Label.EXECUTOR) == null) {
        table.coverage.note(LOST_EXECUTORS);
      }
      if (row.labels.get(Label.STAGE) != null && labels.get(Label.STAGE) == null) {
        table.coverage.note("to stay within its bounds, some time lost its query and stage labels");
      }
    }
  }

  /** Merges neighbouring windows until about that many are left. */
  private void widenWindows(int count) {
    if (!tooLarge()) {
      return;
    }
    List<Window> windows = new ArrayList<>(new TreeSet<>(weights(row -> row.window).keySet()));
    if (windows.size() <= count) {
      return;
    }
    int groupSize = (windows.size() + count - 1) / count;
    Map<Window, Window> wider = new HashMap<>();
    for (int first = 0; first < windows.size(); first += groupSize) {
      List<Window> group = windows.subList(first, Math.min(first + groupSize, windows.size()));
      long end = group.stream().mapToLong(window -> window.end).max().getAsLong();
      Window merged = new Window(group.get(0).start, end);
      group.forEach(window -> wider.put(window, merged));
    }
    for (Row row : table.takeRows()) {
      table.at(wider.get(row.window), row.labels, row.stack, row.line).add(row);
    }
  }

  /** A light stack keeps the frames that it shares with a heavy one, and ends in a marker. */
  private void keepHeaviestStacks(int count) {
    Map<Stack, Long> weights = weights(row -> row.stack);
    if (weights.size() <= count) {
      return;
    }
    TreeSet<Stack> kept = new TreeSet<>(heaviest(weights, count * 2 / 3));
    Map<Stack, Stack> cuts = new HashMap<>();
    for (Row row : table.takeRows()) {
      Stack stack = cuts.computeIfAbsent(row.stack, whole -> cut(whole, kept));
      boolean whole = stack.equals(row.stack);
      table.at(row.window, row.labels, stack, whole && count > 0 ? row.line : 0).add(row);
      if (!whole && !row.stack.frame(row.stack.depth() - 1).equals(Stack.TRUNCATED)) {
        table.coverage.add(Counter.TRUNCATED_US, row.weight());
      }
    }
  }

  private static Stack cut(Stack stack, TreeSet<Stack> kept) {
    Stack before = kept.floor(stack);
    if (stack.equals(before)) {
      return before;
    }
    Stack after = kept.higher(stack);
    int shared =
        Math.max(
            before == null ? 0 : stack.sharedDepth(before),
            after == null ? 0 : stack.sharedDepth(after));
    return stack.slice(0, shared).then(TRUNCATED);
  }

  private <K> Map<K, Long> weights(Function<Row, K> key) {
    Map<K, Long> weights = new HashMap<>();
    for (Row row : table.rows()) {
      // A kilobyte ranks as a microsecond, so that allocation sites are not the first to go.
      // Growth is rarer than allocation, so it ranks higher.
      long bytes = row.get(Metric.ALLOC) / 1000 + row.get(Metric.MEMORY) / 100;
      weights.merge(key.apply(row), row.weight() + bytes, Long::sum);
    }
    return weights;
  }

  private static <K> List<K> heaviest(Map<K, Long> weights, int count) {
    List<Map.Entry<K, Long>> entries = new ArrayList<>(weights.entrySet());
    entries.sort(Map.Entry.comparingByValue(Comparator.reverseOrder()));
    List<K> keys = new ArrayList<>();
    entries.subList(0, Math.min(count, entries.size())).forEach(entry -> keys.add(entry.getKey()));
    return keys;
  }
}
