package io.sparkflame.workload;

import io.sparkflame.model.Label;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * async-profiler cannot find the caller from within the JVM's own code for SHA-512, which moves the
 * stack pointer. That time is divided among the places where the same stage was seen to compute a
 * digest of that kind, under a frame that says so.
 */
final class LostCallers {
  private static final String LOST = "sha512_implCompress";
  private static final String DIGEST = "sun.security.provider.SHA5";
  private static final String ENTRY = "java.security.MessageDigest.";
  private static final Stack ESTIMATED = new Stack("[caller estimated]");

  private LostCallers() {}

  static void restore(Table table) {
    List<Row> lost = new ArrayList<>(table.rows());
    lost.removeIf(row -> !row.stack.frame(0).startsWith(LOST));
    if (lost.isEmpty()) {
      return;
    }
    Map<String, Map<Stack, Long>> byStage = new HashMap<>();
    for (Row row : table.rows()) {
      Stack caller = callerIn(row.stack);
      if (caller != null && row.weight() > 0) {
        byStage
            .computeIfAbsent(row.labels.get(Label.STAGE), key -> new HashMap<>())
            .merge(caller, row.weight(), Long::sum);
      }
    }
    for (Row row : lost) {
      Map<Stack, Long> callers = byStage.get(row.labels.get(Label.STAGE));
      if (callers != null) {
        table.rows().remove(row);
        divide(row, callers, table);
      }
    }
  }

  /** Up to the call of the digest; null for a stack that is not in this kind. */
  private static Stack callerIn(Stack stack) {
    int entry = -1;
    for (int depth = 0; depth < stack.depth(); depth++) {
      entry = entry < 0 && stack.frame(depth).startsWith(ENTRY) ? depth : entry;
      if (entry >= 0 && stack.frame(depth).startsWith(DIGEST)) {
        return stack.slice(0, entry);
      }
    }
    return null;
  }

  /** Each part is taken from what is left, so the totals stay exact. */
  private static void divide(Row row, Map<Stack, Long> callers, Table table) {
    long left = callers.values().stream().mapToLong(Long::longValue).sum();
    for (Map.Entry<Stack, Long> caller : callers.entrySet()) {
      double share = (double) caller.getValue() / left;
      left -= caller.getValue();
      Stack stack = caller.getKey().then(ESTIMATED).then(row.stack);
      Row part = table.at(row.window, row.labels, stack, row.line);
      for (Metric metric : Metric.values()) {
        long amount = Math.round(row.get(metric) * share);
        part.add(metric, amount);
        row.add(metric, -amount);
      }
      long count = Math.round(row.count * share);
      part.count += count;
      row.count -= count;
    }
  }
}
