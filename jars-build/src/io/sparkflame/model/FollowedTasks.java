package io.sparkflame.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a crowded table's rows cannot show: how long some of its tasks have run in all, and which
 * were drawn as typical and so kept their labels from their start. It is not stored.
 */
public final class FollowedTasks {
  public static final int SLOWEST = 3;
  public static final int DRAWN = 3;
  private static final int MEDIAN = 2;
  private static final int TASK_BYTES = 120;

  private final Map<String, Long> times = new HashMap<>(0);
  private final Set<String> drawn = new HashSet<>(0);

  public void add(String task, long timeSoFar, boolean isDrawn) {
    times.merge(task, timeSoFar, Math::max);
    if (isDrawn) {
      drawn.add(task);
    }
  }

  public void addAll(FollowedTasks other) {
    other.times.forEach((task, time) -> add(task, time, other.drawn.contains(task)));
  }

  public long bytes() {
    return (long) TASK_BYTES * times.size();
  }

  /** Each stage's slowest and median tasks: what it takes to explain a straggler. */
  Set<String> keepTelling(Iterable<Row> rows) {
    Map<String, Map<String, Long>> stages = new HashMap<>();
    for (Row row : rows) {
      String task = row.labels.get(Label.TASK);
      if (task != null) {
        stages
            .computeIfAbsent(row.labels.get(Label.STAGE), stage -> new HashMap<>())
            .merge(task, row.weight(), Long::sum);
      }
    }
    Set<String> telling = new HashSet<>();
    for (Map<String, Long> tasks : stages.values()) {
      tasks.replaceAll((task, time) -> Math.max(time, times.getOrDefault(task, 0L)));
      List<String> ranked = new ArrayList<>(tasks.keySet());
      ranked.sort(Comparator.comparing(tasks::get).reversed());
      telling.addAll(ranked.subList(0, Math.min(SLOWEST, ranked.size())));
      boolean hasDrawn = ranked.stream().anyMatch(drawn::contains);
      ranked.removeIf(task -> hasDrawn && !drawn.contains(task));
      int count = Math.min(hasDrawn ? DRAWN : MEDIAN, ranked.size());
      int first = (ranked.size() - count + 1) / 2;
      telling.addAll(ranked.subList(first, first + count));
    }
    times.keySet().retainAll(telling);
    drawn.retainAll(telling);
    return telling;
  }
}
