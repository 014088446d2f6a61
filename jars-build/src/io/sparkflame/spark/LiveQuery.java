package io.sparkflame.spark;

import io.sparkflame.expressions.Unmapped;
import io.sparkflame.redaction.Redactor;
import java.lang.ref.SoftReference;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.internal.SQLConf;
import scala.runtime.AbstractFunction0;

/** The job's own plan of a query. While it is held, Spark cannot clean up after that query. */
public final class LiveQuery {
  private final SoftReference<Object> execution;

  LiveQuery(Object execution) {
    this.execution = new SoftReference<>(execution);
  }

  /** Null once it has ended. */
  public static LiveQuery running(long id) {
    Object execution = SQLExecution.getQueryExecution(id);
    return execution == null ? null : new LiveQuery(execution);
  }

  public PlanNode plan() {
    return PlanNode.live(execution().executedPlan());
  }

  /** One that also knows the values of this query's secret columns. */
  public Redactor redactor(Redactor general) throws ReflectiveOperationException {
    return general.withValues(SecretValues.in(execution().analyzed(), general));
  }

  /** Runs the work with the settings and the classes of the query's session. */
  public <T> T inSession(Callable<T> work) throws Exception {
    Object session = Reflect.call(execution(), "sparkSession");
    SQLConf settings = (SQLConf) Reflect.call(Reflect.call(session, "sessionState"), "conf");
    Object classes = Reflect.call(Reflect.call(session, "sharedState"), "jarClassLoader");
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader((ClassLoader) classes);
    try {
      SQLConf.withExistingConf(
          settings,
          new AbstractFunction0<Object>() {
            @Override
            public Object apply() {
              task.run();
              return null;
            }
          });
    } finally {
      thread.setContextClassLoader(before);
    }
    return task.get();
  }

  private QueryExecution execution() {
    Object held = execution.get();
    if (held == null) {
      throw new Unmapped("the driver was short of memory, and let go of the plan");
    }
    return (QueryExecution) held;
  }
}
