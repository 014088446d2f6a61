package io.sparkflame.memory;

import io.sparkflame.sampling.Sample;
import io.sparkflame.util.Json;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The lines of the user's code that took memory, and about how much of it each still holds. */
final class Holders {
  private static final int MAX_LINES = 200;
  private static final int MOST_TOLD = 4;

  private static final class Line {
    double taken;
    double held;
    long tasks;
    long lastTask = -1;
  }

  private final Map<String, Line> lines = new LinkedHashMap<>();

  void add(Sample rise, long task) {
    if (rise.source != null && (lines.size() < MAX_LINES || lines.containsKey(rise.source))) {
      Line line = lines.computeIfAbsent(rise.source, source -> new Line());
      line.taken += rise.memory;
      line.held += rise.memory;
      line.tasks += task == line.lastTask ? 0 : 1;
      line.lastTask = task;
    }
  }

  /** The kernel does not say whose memory was freed, so each line gives its share. */
  void release(double bytes) {
    double held = lines.values().stream().mapToDouble(line -> line.held).sum();
    double kept = bytes <= 0 ? 1 : Math.max(0, 1 - bytes / held);
    lines.values().forEach(line -> line.held *= kept);
  }

  /** A line that regains what it freed is not charged again, so what it once took counts too. */
  List<Map<String, Object>> largest() {
    return lines.entrySet().stream()
        .sorted(
            Comparator.comparingDouble(each -> -each.getValue().held - each.getValue().taken / 8))
        .limit(MOST_TOLD)
        .map(
            each ->
                Json.object(
                    "source",
                    each.getKey(),
                    "taken_bytes",
                    (long) each.getValue().taken,
                    "tasks",
                    each.getValue().tasks))
        .collect(Collectors.toList());
  }
}
