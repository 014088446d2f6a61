package io.sparkflame.store;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.util.SharedRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The lines that are logged at the end of a run. */
public final class Summary {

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
    addGaps(lines, coverage);
    coverage.notes.stream().limit(MOST_NOTES).forEach(lines::add);
    if (coverage.notes.size() > MOST_NOTES) {
      lines.add("manifest.json has " + (coverage.notes.size() - MOST_NOTES) + " more notes");
    }
    return lines;
  }

  private static void addGaps(List<String> lines, Coverage coverage) {
    for (Status status : Status.values()) {
      List<String> executors = coverage.executorsWith(status);
      lines.add(
          executors.isEmpty()
              ? null
              : SharedRules.sentence("gap_" + status.key, someOf(executors)));
    }
    for (Counter counter : Counter.values()) {
      long amount = coverage.get(counter);
      boolean isTime = counter.key.endsWith("_us");
      if (amount >= (isTime ? SharedRules.number("smallest_gap_us") : 1)) {
        lines.add(
            SharedRules.sentence(
                "gap_" + counter.key,
                isTime ? String.format(Locale.ROOT, "%.1f s", amount / 1e6) : amount));
      }
    }
    lines.removeIf(Objects::isNull);
  }

  /** Lists the first few, and counts the rest. */
  public static String someOf(List<String> names) {
    int named = Math.min(SharedRules.number("executors_named"), names.size());
    String more = named < names.size() ? " and " + (names.size() - named) + " more" : "";
    return String.join(", ", names.subList(0, named)) + more;
  }
}
