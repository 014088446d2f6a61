package io.sparkflame.wire;

import io.sparkflame.model.Table;
import java.util.List;

import java.util.HashMap;
import java.util.Map;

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
  public final Map<Integer, List<Long>> metricsInUse = new HashMap<>();

  public void addAll(Message other) {
    metricsInUse.putAll(other.metricsInUse);
    table.addAll(other.table);
    other.tasksEnded.forEach((stage, count) -> tasksEnded.merge(stage, count, Integer::sum));
  }

  public boolean isEmpty() {
    return table.isEmpty() && tasksEnded.isEmpty();
  }
}
