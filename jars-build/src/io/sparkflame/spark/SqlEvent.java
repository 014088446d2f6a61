package io.sparkflame.spark;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.scheduler.SparkListenerEvent;
import scala.Option;
import scala.Tuple2;

/** An event of a SQL execution. Its class is in spark-sql, which a job need not have. */
public final class SqlEvent {
  /** Each has the fields that Spark's event of that kind has. */
  public enum Kind {
    START,
    NEW_PLAN,
    DRIVER_METRICS,
    END,
    OTHER
  }

  public final Kind kind;
  private final Object event;

  public SqlEvent(SparkListenerEvent event) {
    this.event = event;
    switch (event.getClass().getName().replace("org.apache.spark.sql.execution.ui.", "")) {
      case "SparkListenerSQLExecutionStart":
        kind = Kind.START;
        break;
      case "SparkListenerSQLAdaptiveExecutionUpdate":
        kind = Kind.NEW_PLAN;
        break;
      case "SparkListenerDriverAccumUpdates":
        kind = Kind.DRIVER_METRICS;
        break;
      case "SparkListenerSQLExecutionEnd":
        kind = Kind.END;
        break;
      default:
        kind = Kind.OTHER;
    }
  }

  public long executionId() throws ReflectiveOperationException {
    return (Long) Reflect.call(event, "executionId");
  }

  public long time() throws ReflectiveOperationException {
    return (Long) Reflect.call(event, "time");
  }

  public String description() throws ReflectiveOperationException {
    return (String) Reflect.call(event, "description");
  }

  /** The user's line that started it; empty for a call from Python, which has only py4j's there. */
  public String callSite() throws ReflectiveOperationException {
    // The long form of a call site starts with Spark's own method, and then the user's line.
    String[] calls = String.valueOf(Reflect.call(event, "details")).split("\n", 3);
    String caller = calls[Math.min(1, calls.length - 1)];
    return caller.contains("jdk.internal.reflect.") || caller.contains("sun.reflect.")
        ? ""
        : caller;
  }

  public List<String> tags() throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(event, "jobTags"), String.class);
  }

  /** The values of metrics that the driver counts, such as a scan's files, by their ids. */
  public Map<Long, Long> metricValues() throws ReflectiveOperationException {
    Map<Long, Long> values = new HashMap<>();
    for (Tuple2<?, ?> pair : Reflect.elements(Reflect.call(event, "accumUpdates"), Tuple2.class)) {
      values.put((Long) pair._1(), (Long) pair._2());
    }
    return values;
  }

  /** Of an end; empty if it succeeded. */
  public String error() throws ReflectiveOperationException {
    Option<?> message = (Option<?>) Reflect.call(event, "errorMessage");
    return message.isEmpty() ? "" : (String) message.get();
  }

  /** Of an end; null if Spark left it out. */
  public LiveQuery liveQuery() throws ReflectiveOperationException {
    Object execution = Reflect.call(event, "qe");
    return execution == null ? null : new LiveQuery(execution);
  }

  public PlanNode plan() throws ReflectiveOperationException {
    return new PlanNode(Reflect.call(event, "sparkPlanInfo"));
  }
}
