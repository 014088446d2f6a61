package io.sparkflame.model;

import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What a profile missed, cut and cost. Coverages add up, as the samples beside them do. */
public final class Coverage {
  /** Amounts in microseconds, but for the count of stacks. */
  public enum Counter {
    TASK_US,
    UNSAMPLED_US,
    DROPPED_US,
    TRUNCATED_US,
    COARSENED_US,
    STACKS_CUT,
    PYTHON_MISSING_US,
    COST_US,
    DRIVER_COST_US;

    public final String key = name().toLowerCase(Locale.ROOT);
  }

  /** How far an executor got; a later status replaces an earlier one. */
  public enum Status {
    SEEN,
    REPORTED,
    LOST,
    COMPLETE;

    public final String key = name().toLowerCase(Locale.ROOT);
  }

  private static final int MAX_NOTES = 100;

  public final Map<String, Status> executors = new LinkedHashMap<>();

  /** The sampler that really ran, by executor. */
  public final Map<String, String> samplers = new LinkedHashMap<>();

  public final Set<String> notes = new LinkedHashSet<>();

  /** The tags of Connect recordings whose data is complete with this. */
  public final Set<String> marks = new LinkedHashSet<>();

  /** Whether its writer has ended in good order. */
  public boolean finished;

  private final Map<Counter, Long> counters = new EnumMap<>(Counter.class);

  public void add(Counter counter, long amount) {
    if (amount != 0) {
      counters.merge(counter, amount, Long::sum);
    }
  }

  public void set(Counter counter, long amount) {
    counters.put(counter, amount);
  }

  public long get(Counter counter) {
    return counters.getOrDefault(counter, 0L);
  }

  public void mark(String executor, Status status) {
    executors.merge(executor, status, (old, next) -> old.compareTo(next) < 0 ? next : old);
  }

  public void note(String note) {
    notes.add(notes.size() < MAX_NOTES ? note : "further notes were left out");
  }

  public void addAll(Coverage other) {
    other.counters.forEach(this::add);
    other.executors.forEach(this::mark);
    samplers.putAll(other.samplers);
    other.notes.forEach(this::note);
    finished |= other.finished;
  }

  public boolean isEmpty() {
    return !finished
        && marks.isEmpty()
        && counters.isEmpty()
        && executors.isEmpty()
        && samplers.isEmpty()
        && notes.isEmpty();
  }

  public List<String> executorsWith(Status status) {
    List<String> matching = new ArrayList<>();
    executors.forEach(
        (executor, reached) -> {
          if (reached == status) {
            matching.add(executor);
          }
        });
    return matching;
  }

  public int executorsReported() {
    return executors.size() - executorsWith(Status.SEEN).size();
  }

  public Set<String> samplersThatRan() {
    return new TreeSet<>(samplers.values());
  }

  public Map<String, Object> toJson() {
    Map<String, String> statuses = new LinkedHashMap<>();
    executors.forEach((executor, status) -> statuses.put(executor, status.key));
    Map<String, Long> amounts = new LinkedHashMap<>();
    for (Counter counter : Counter.values()) {
      amounts.put(counter.key, get(counter));
    }
    return Json.object(
        "executors",
        statuses,
        "samplers",
        samplers,
        "counters",
        amounts,
        "notes",
        notes,
        "marks",
        marks);
  }
}
