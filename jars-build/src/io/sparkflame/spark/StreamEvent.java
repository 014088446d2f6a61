package io.sparkflame.spark;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.scheduler.SparkListenerEvent;
import scala.Option;

/** An event of a streaming query. Its class is in spark-sql, which a job need not have. */
public final class StreamEvent {
  private static final String LISTENER = "org.apache.spark.sql.streaming.StreamingQueryListener$";

  public final boolean isStart;

  /** The event itself, or the progress that it holds. */
  private final Object about;

  private StreamEvent(boolean isStart, Object about) {
    this.isStart = isStart;
    this.about = about;
  }

  public static boolean matches(SparkListenerEvent event) {
    String name = event.getClass().getName();
    return name.equals(LISTENER + "QueryStartedEvent")
        || name.equals(LISTENER + "QueryProgressEvent");
  }

  public static StreamEvent of(SparkListenerEvent event) throws ReflectiveOperationException {
    boolean isStart = event.getClass().getName().endsWith("StartedEvent");
    return new StreamEvent(isStart, isStart ? event : Reflect.call(event, "progress"));
  }

  public UUID id() throws ReflectiveOperationException {
    return (UUID) Reflect.call(about, "id");
  }

  /** Null if it has none. */
  public String name() throws ReflectiveOperationException {
    return (String) Reflect.call(about, "name");
  }

  /** When the query, or the batch, began. */
  public long epochMillis() throws ReflectiveOperationException {
    return Instant.parse((String) Reflect.call(about, "timestamp")).toEpochMilli();
  }

  public long batch() throws ReflectiveOperationException {
    return (Long) Reflect.call(about, "batchId");
  }

  public long rows() throws ReflectiveOperationException {
    return (Long) Reflect.call(about, "numInputRows");
  }

  /** By Spark's names for the steps of a batch. */
  @SuppressWarnings("unchecked")
  public Map<String, Long> millis() throws ReflectiveOperationException {
    return (Map<String, Long>) Reflect.call(about, "durationMs");
  }

  public long stateRows() throws ReflectiveOperationException {
    long rows = 0;
    for (Object operator : (Object[]) Reflect.call(about, "stateOperators")) {
      rows += (Long) Reflect.call(operator, "numRowsTotal");
    }
    return rows;
  }

  /** No event has it, so it is read from the running query. Zero if it has none, or has ended. */
  public long triggerMillis() throws ReflectiveOperationException {
    Object sessions = Reflect.module("org.apache.spark.sql.SparkSession");
    Option<?> session = (Option<?>) Reflect.call(sessions, "getDefaultSession");
    if (session.isEmpty()) {
      return 0;
    }
    Object running =
        Reflect.call(Reflect.call(session.get(), "sharedState"), "activeStreamingQueries");
    Object query = ((Map<?, ?>) running).get(id());
    Object trigger = query == null ? null : Reflect.call(query, "trigger");
    return trigger != null && trigger.getClass().getSimpleName().equals("ProcessingTimeTrigger")
        ? (Long) Reflect.call(trigger, "intervalMs")
        : 0;
  }
}
