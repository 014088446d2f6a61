package io.sparkflame.workload;

import io.sparkflame.core.Log;
import io.sparkflame.model.Table;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.spark.Host;
import io.sparkflame.spark.OwnJobs;
import io.sparkflame.spark.Reflect;
import io.sparkflame.spark.TaskEnds;
import java.util.Properties;
import java.util.regex.Matcher;
import org.apache.spark.SparkConf;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorMetricsUpdate;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.storage.RDDInfo;
import scala.Tuple4;

/** Follows Spark's queries and stages, so that a profile can be told in their terms. */
public final class WorkloadEvents extends SparkListener {
  private static final int MAX_TEXT = 2000;
  private static final int MAX_SITE = 200;

  /** A stage's first tasks show which operators it runs; reading them all would only cost time. */
  private static final int TASKS_TO_INSPECT = 4;

  private final Workload workload = new Workload();
  private final Redactor redactor;
  private final Log log;

  public WorkloadEvents(SparkConf conf, Log log) {
    redactor = Host.redactor(conf);
    this.log = log;
  }

  /** Names the operators in the table's stacks, and adds the news of queries and stages. */
  public void annotate(Table table) {
    follow("name the operators", () -> workload.annotate(table, System.currentTimeMillis()));
  }

  private synchronized void follow(String what, Log.Action action) {
    log.guard(what, action);
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    String type = event.getClass().getName().replace("org.apache.spark.sql.execution.ui.", "");
    if (type.equals("SparkListenerSQLExecutionStart")) {
      follow("read a query", () -> startQuery(event));
    } else if (type.equals("SparkListenerSQLAdaptiveExecutionUpdate")) {
      follow("read a plan", () -> updateQuery(event));
    } else if (type.equals("SparkListenerSQLExecutionEnd")) {
      follow("note a query's end", () -> endQuery(event));
    }
  }

  private void startQuery(Object event) throws ReflectiveOperationException {
    String description = redactor.apply((String) Reflect.call(event, "description"), MAX_TEXT);
    // The long form of a call site starts with Spark's own method, and then the user's line.
    String[] calls = String.valueOf(Reflect.call(event, "details")).split("\n", 3);
    String caller = calls[Math.min(1, calls.length - 1)];
    // A call from Python has only py4j's reflection there.
    boolean isReflection =
        caller.contains("jdk.internal.reflect.") || caller.contains("sun.reflect.");
    String site = isReflection ? "" : redactor.apply(caller, MAX_SITE);
    long time = (Long) Reflect.call(event, "time");
    workload.add(new QueryRun(idOf(event), description, site, time, planOf(event)));
  }

  private void updateQuery(Object event) throws ReflectiveOperationException {
    QueryRun query = workload.query(idOf(event));
    if (query != null) {
      query.replan(planOf(event));
      workload.changed(query);
    }
  }

  private void endQuery(Object event) throws ReflectiveOperationException {
    QueryRun query = workload.query(idOf(event));
    if (query != null) {
      query.end = (Long) Reflect.call(event, "time");
      workload.ended(query);
    }
  }

  private static long idOf(Object event) throws ReflectiveOperationException {
    return (Long) Reflect.call(event, "executionId");
  }

  private Plan planOf(Object event) throws ReflectiveOperationException {
    return new Plan(Reflect.call(event, "sparkPlanInfo"), redactor);
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    Properties properties = event.properties() == null ? new Properties() : event.properties();
    if (properties.getProperty(OwnJobs.PROPERTY) == null) {
      follow("read a stage", () -> startStage(event.stageInfo(), properties));
    }
  }

  private void startStage(StageInfo info, Properties properties)
      throws ReflectiveOperationException {
    StageRun retried = workload.stage(info.stageId());
    if (retried != null) {
      retried.end = 0;
      return;
    }
    QueryRun query = queryIn(properties, "spark.sql.execution.id");
    QueryRun root = queryIn(properties, "spark.sql.execution.root.id");
    String name = redactor.apply(info.name(), MAX_SITE);
    StageRun stage = new StageRun(info.stageId(), name, timeOrNow(info.submissionTime()), query);
    stage.outer = root == query ? null : root;
    stage.isLateRetry = info.attemptNumber() > 0;
    for (RDDInfo rdd : Reflect.elements(Reflect.call(info, "rddInfos"), RDDInfo.class)) {
      Matcher generated =
          Plan.CODEGEN.matcher(rdd.scope().isEmpty() ? "" : rdd.scope().get().name());
      if (generated.matches()) {
        stage.codegens.add(Integer.valueOf(generated.group(1)));
      }
    }
    workload.add(stage);
  }

  private QueryRun queryIn(Properties properties, String key) {
    String id = properties.getProperty(key, "");
    return id.matches("\\d{1,18}") ? workload.query(Long.parseLong(id)) : null;
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    withStage(
        event.stageInfo().stageId(),
        stage -> {
          stage.complete(timeOrNow(event.stageInfo().completionTime()));
          workload.ended(stage);
        });
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    withStage(event.stageId(), stage -> stage.taskStarted(event.taskInfo().launchTime()));
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    if (TaskEnds.isRepeat(event)) {
      return;
    }
    withStage(
        event.stageId(),
        stage -> {
          TaskInfo info = event.taskInfo();
          TaskMetrics metrics = event.taskMetrics();
          stage.taskEnded(
              metrics == null ? null : new TaskFigures(info, metrics), info.successful());
          if (stage.query != null && stage.succeeded <= TASKS_TO_INSPECT) {
            inspect(stage, Reflect.call(info, "accumulables"));
          }
        });
  }

  /** Heartbeats tell of a stage whose first task runs for long. */
  @Override
  public void onExecutorMetricsUpdate(SparkListenerExecutorMetricsUpdate event) {
    follow(
        "read a heartbeat",
        () -> {
          for (Tuple4<?, ?, ?, ?> task :
              Reflect.elements(Reflect.call(event, "accumUpdates"), Tuple4.class)) {
            StageRun stage = workload.stage((Integer) task._2());
            if (stage != null && stage.query != null && stage.fragments.isEmpty()) {
              inspect(stage, task._4());
            }
          }
        });
  }

  private void inspect(StageRun stage, Object accumulables) throws ReflectiveOperationException {
    for (AccumulableInfo each : Reflect.elements(accumulables, AccumulableInfo.class)) {
      if (each.name().isEmpty() || !each.name().get().startsWith("internal.")) {
        stage.accumulators.add(each.id());
      }
    }
    workload.locate(stage);
  }

  private interface StageAction {
    void apply(StageRun stage) throws ReflectiveOperationException;
  }

  private void withStage(int id, StageAction action) {
    follow(
        "follow a stage",
        () -> {
          StageRun stage = workload.stage(id);
          if (stage != null) {
            action.apply(stage);
          }
        });
  }

  private static long timeOrNow(scala.Option<Object> time) {
    return time.isEmpty() ? System.currentTimeMillis() : (Long) time.get();
  }
}
