package io.sparkflame.wire;

import io.sparkflame.model.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What an executor has to tell since its last message. */
public final class Message {
  /** The driver's answers. */
  public enum Reply {
    ACCEPTED,
    /** Accepted, but the driver is busy: report less often. */
    SLOW_DOWN,
    /** Not accepted: the driver lacks the sender's earlier stacks, so send them again. */
    RESEND_STACKS
  }

  /** What a starting executor asks the driver, which answers with a Boolean. */
  public static final String HAS_CRASH = "has an executor crashed?";

  public final Table table = new Table();

  /** By stage, how many ended tasks this message completes; the driver counts them off. */
  public final Map<Integer, Integer> tasksEnded = new HashMap<>();

  /** By stage, the SQL metrics that a running task uses. They tell which operators it runs. */
  public final Map<Integer, Set<Long>> metricsInUse = new HashMap<>();

  public void addAll(Message other) {
    other.metricsInUse.forEach(this::addMetricsInUse);
    table.addAll(other.table);
    other.tasksEnded.forEach((stage, count) -> tasksEnded.merge(stage, count, Integer::sum));
  }

  public void addMetricsInUse(int stage, Collection<Long> ids) {
    if (!ids.isEmpty()) {
      metricsInUse.computeIfAbsent(stage, key -> new HashSet<>()).addAll(ids);
    }
  }

  public boolean isEmpty() {
    return table.isEmpty() && tasksEnded.isEmpty();
  }
}
