package io.sparkflame.store;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The lines that are logged at the end of a run. */
public final class Summary {
  private static final int MOST_NAMED = 10;

  private static final int MOST_NOTES = 5;

  private Summary() {}

  public static List<String> lines(String location, Coverage coverage) {
    List<String> lines = new ArrayList<>();
    lines.add("profile written to " + location);
    long taskTime = coverage.get(Counter.TASK_US);
    lines.add(
        String.format(
            Locale.ROOT,
            "%d of %d executors reported %.1f s of task time; sampling cost %.2f s",
            coverage.executorsReported(),
            coverage.executors.size(),
            taskTime / 1e6,
            coverage.get(Counter.COST_US) / 1e6));
    name(lines, "nothing came from executors ", coverage.executorsWith(Coverage.Status.SEEN));
    name(
        lines,
        "the last data never came from executors ",
        coverage.executorsWith(Coverage.Status.LOST));
    amount(lines, coverage, Counter.DROPPED_US, "is missing from the profile");
    amount(lines, coverage, Counter.TRUNCATED_US, "ends in [truncated]");
    amount(lines, coverage, Counter.COARSENED_US, "lost its task label to keep the profile small");
    amount(
        lines, coverage, Counter.PYTHON_MISSING_US, "of waiting for Python has no Python frames");
    if (coverage.get(Counter.STACKS_CUT) > 0) {
      lines.add(coverage.get(Counter.STACKS_CUT) + " stacks were too deep and were cut");
    }
    coverage.notes.stream().limit(MOST_NOTES).forEach(lines::add);
    if (coverage.notes.size() > MOST_NOTES) {
      lines.add("manifest.json has " + (coverage.notes.size() - MOST_NOTES) + " more notes");
    }
    return lines;
  }

  private static void name(List<String> lines, String what, List<String> executors) {
    if (!executors.isEmpty()) {
      lines.add(what + someOf(executors));
    }
  }

  /** Lists the first few, and counts the rest. */
  public static String someOf(List<String> names) {
    int named = Math.min(MOST_NAMED, names.size());
    String more = named < names.size() ? " and " + (names.size() - named) + " more" : "";
    return String.join(", ", names.subList(0, named)) + more;
  }

  private static void amount(List<String> lines, Coverage coverage, Counter counter, String what) {
    if (coverage.get(counter) >= 50_000) {
      lines.add(String.format(Locale.ROOT, "%.1f s %s", coverage.get(counter) / 1e6, what));
    }
  }
}
