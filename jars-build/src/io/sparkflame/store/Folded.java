package io.sparkflame.store;

import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Writes folded stacks: {@code root;...;leaf <whole milliseconds>}, sorted frame by frame. */
public final class Folded {
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x1f\\x7f-\\x9f\\u2028\\u2029]");

  private Folded() {}

  public static void write(List<Segment> segments, Predicate<Row> chosen, Metric metric, Writer out)
      throws IOException {
    Map<Stack, long[]> totals = new HashMap<>();
    for (Segment segment : segments) {
      for (Row row : segment.rows) {
        if (chosen.test(row)) {
          totals.computeIfAbsent(row.stack, stack -> new long[1])[0] += row.get(metric);
        }
      }
    }
    Map<String, String> cleaned = new HashMap<>();
    long unit = metric.isBytes() ? 1 : 1000;
    // The remainder is carried from line to line, so that rounding leaves the total as it is.
    long carried = unit / 2;
    for (Map.Entry<Stack, long[]> entry : new TreeMap<>(totals).entrySet()) {
      long amount = (carried + entry.getValue()[0]) / unit;
      carried = (carried + entry.getValue()[0]) % unit;
      if (amount > 0) {
        Stack stack = entry.getKey();
        for (int depth = 0; depth < stack.depth(); depth++) {
          out.write(cleaned.computeIfAbsent(stack.frame(depth), Folded::clean));
          out.write(depth + 1 < stack.depth() ? ';' : ' ');
        }
        out.write(amount + "\n");
      }
    }
  }

  private static String clean(String frame) {
    return CONTROL.matcher(frame.replace(';', ',')).replaceAll(" ");
  }
}
