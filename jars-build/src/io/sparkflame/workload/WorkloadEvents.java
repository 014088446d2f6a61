package io.sparkflame.workload;

import io.sparkflame.config.BudgetShare;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Table;
import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sampling.CodeOffsets;
import io.sparkflame.sources.CallSites;
import io.sparkflame.sources.Lineage;
import io.sparkflame.sources.ScriptLines;
import io.sparkflame.spark.LiveQuery;
import io.sparkflame.spark.OwnJobs;
import io.sparkflame.spark.Reservation;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.spark.SqlEvent;
import io.sparkflame.spark.StageDetails;
import io.sparkflame.spark.StreamEvent;
import io.sparkflame.spark.TaskEnds;
import io.sparkflame.util.Json;
import io.sparkflame.util.Log;
import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.TaskInfo;

/** Follows Spark's queries and stages, so that a profile can be told in their terms. */
public final class WorkloadEvents extends SparkListener {
  private static final int MAX_TEXT = 2000;
  private static final int MAX_SITE = 200;
  private static final int MAX_ERROR = 300;
  private static final String STREAM = "sql.streaming.queryId";

  /** A stage's first tasks show which operators it runs; reading them all would only cost time. */
  private static final int TASKS_TO_INSPECT = 4;

  private static final long MAPPING_WAIT_MILLIS = 3000;

  private final Workload workload = new Workload();
  private final Redactor redactor;
  private final ExpressionMapper mapper;
  private final Log log;
  private final Cores cores;
  private final Streams streams;
  private final Failures failures;
  private final long start;
  private volatile long ready;
  private volatile long end;
  private boolean samplesAreLate;

  /** Takes the moment from which the profile counts, in milliseconds since the epoch. */
  public WorkloadEvents(SparkContext context, Settings settings, long start, Log log) {
    this.start = start;
    ready = start;
    redactor = SparkProcess.redactor(context.conf());
    cores = new Cores(context);
    streams = new Streams(redactor);
    failures = new Failures(redactor, Reservation.ofWorkers(context.conf()));
    mapper = new ExpressionMapper(redactor, BudgetShare.EXPRESSIONS.of(settings), log);
    this.log = log;
  }

  /** The context has started, and the job's own code runs from now on. */
  public void noteReady() {
    ready = System.currentTimeMillis();
  }

  /** What follows is the profiler's own time, and not the job's. */
  public void noteEnd() {
    end = System.currentTimeMillis();
  }

  /** Samples will come only long after their queries, so code is mapped by its stage's time. */
  public synchronized void expectLateSamples() {
    samplesAreLate = true;
  }

  /** Sees samples as they arrive, some time before they are named. */
  public void notice(Table table) {
    follow("look for hot code", () -> workload.notice(table, mapper));
  }

  /** Names the operators and expressions in the table, and adds the news of queries and stages. */
  public void annotate(Table table) {
    log.guard("wait for the expressions", () -> mapper.await(MAPPING_WAIT_MILLIS));
    follow("name the operators", () -> workload.annotate(table, System.currentTimeMillis()));
    if (!table.isEmpty()) {
      Map<String, Object> run = Json.object("id", start, "start", start * 1000);
      run.put("ready", ready * 1000);
      run.put("end", (end == 0 ? System.currentTimeMillis() : end) * 1000);
      table.workload.put(WorkloadRecords.Kind.RUNS, start, Long.MAX_VALUE, run);
    }
    table.restack(row -> CodeOffsets.without(row.stack));
    table.coverage.add(Counter.DRIVER_COST_US, mapper.takeCostNanos() / 1000);
  }

  /** Follows the last call of `annotate`. */
  public void release() {
    mapper.release();
  }

  private synchronized void follow(String what, Log.Action action) {
    log.guard(what, action);
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    SqlEvent sql = new SqlEvent(event);
    if (sql.kind == SqlEvent.Kind.START) {
      follow("read a query", () -> startQuery(sql));
    } else if (sql.kind == SqlEvent.Kind.NEW_PLAN) {
      follow("read a plan", () -> updateQuery(sql));
    } else if (sql.kind == SqlEvent.Kind.END) {
      follow("note a query's end", () -> endQuery(sql));
    } else if (sql.kind == SqlEvent.Kind.DRIVER_METRICS) {
      follow("read a query's metrics", () -> updateMetrics(sql));
    } else if (StreamEvent.matches(event)) {
      follow("follow a stream", () -> streams.follow(StreamEvent.of(event), workload.records()));
    }
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    follow("count cores", () -> cores.added(event.executorId(), event.executorInfo().totalCores()));
  }

  private void updateMetrics(SqlEvent event) throws ReflectiveOperationException {
    QueryRun query = workload.query(event.executionId());
    if (query != null) {
      query.metrics.update(event.metricValues());
    }
  }

  private void startQuery(SqlEvent event) throws ReflectiveOperationException {
    String description = redactor.apply(event.description(), MAX_TEXT);
    String site = redactor.apply(event.callSite(), MAX_SITE);
    Plan plan = new Plan(event.plan(), redactor);
    workload.add(new QueryRun(event.executionId(), description, site, event.time(), plan));
  }

  /** A query that ended before its first stage was heard of is at hand again in its last event. */
  private void hideSecretValues(QueryRun query, LiveQuery live)
      throws ReflectiveOperationException {
    if (query.redactor == null && live != null) {
      query.redactor = live.redactor(redactor);
      if (query.redactor != redactor) {
        query.plan.redact(query.redactor);
      }
    }
  }

  private void updateQuery(SqlEvent event) throws ReflectiveOperationException {
    QueryRun query = workload.query(event.executionId());
    if (query != null) {
      query.replan(new Plan(event.plan(), query.redactor == null ? redactor : query.redactor));
      workload.changed(query);
    }
  }

  private void endQuery(SqlEvent event) throws ReflectiveOperationException {
    QueryRun query = workload.query(event.executionId());
    if (query != null) {
      LiveQuery live = event.liveQuery();
      if (!query.stages.isEmpty()) {
        hideSecretValues(query, live);
      }
      if (live != null && query.taskTime() >= ExpressionMapper.HOT_MICROS) {
        mapper.holdAfterEnd(query, live);
      } else {
        query.lineage = Lineage.NONE;
      }
      query.end = event.time();
      failures.ofQuery(query, event.error(), workload.records());
      workload.ended(query);
    }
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
      retried.attempts++;
      return;
    }
    QueryRun query = queryIn(properties, "spark.sql.execution.id");
    QueryRun root = queryIn(properties, "spark.sql.execution.root.id");
    String name = redactor.apply(info.name(), MAX_SITE);
    StageRun stage = new StageRun(info.stageId(), name, timeOrNow(info.submissionTime()), query);
    stage.outer = root == query ? null : root;
    stage.source = sourceOf(stage, name, properties);
    stage.partitions = info.numTasks();
    stage.isLateRetry = info.attemptNumber() > 0;
    for (String scope : StageDetails.scopes(info)) {
      Matcher generated = Plan.CODEGEN.matcher(scope);
      if (generated.matches()) {
        stage.codegens.add(Integer.valueOf(generated.group(1)));
      }
    }
    workload.add(stage);
    if (query != null) {
      hideSecretValues(query, LiveQuery.running(query.id));
    }
  }

  private String sourceOf(StageRun stage, String name, Properties properties) {
    String thread = properties.getProperty(ScriptLines.PROPERTY, "");
    if (stage.query != null && stage.query.stages.isEmpty() && thread.matches("\\d{1,18}")) {
      String stream = properties.getProperty(STREAM);
      ScriptLines.OF_JVM.refresh();
      stage.query.ranFor(
          stream == null
              ? ScriptLines.OF_JVM.at(Long.parseLong(thread), stage.query.start)
              : streams.lineOf(stream, Long.parseLong(thread), stage.query.start));
    }
    String source = stage.query == null ? null : stage.query.source;
    if (source == null && stage.query != null && stage.query.stages.isEmpty()) {
      stage.query.source = CallSites.sourceIn(name);
    }
    return source == null ? CallSites.sourceIn(name) : source;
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
          stage.isRedone = event.stageInfo().failureReason().isEmpty();
          if (stage.query != null) {
            stage.query.metrics.update(StageDetails.metricValues(event.stageInfo()));
          }
          workload.ended(stage);
          if (samplesAreLate) {
            mapper.earn(stage.taskTime());
            for (CodeUnit unit : HotCode.allUnitsOf(stage)) {
              unit.micros += stage.taskTime();
              mapper.request(unit);
            }
          }
        });
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    TaskInfo info = event.taskInfo();
    withStage(
        event.stageId(),
        stage -> {
          stage.taskStarted(info.taskId(), info.launchTime());
          stage.sawCores(cores.now());
          if (cores.isFirstOn(info.executorId())) {
            stage.firstTasks.add(info.taskId());
          }
        });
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
          TaskFigures figures = metrics == null ? null : new TaskFigures(info, metrics);
          if (stage.firstTasks.remove(info.taskId()) && figures != null) {
            figures.isFirst = true;
          }
          stage.taskEnded(figures, info.successful());
          stage.sawCores(cores.now());
          String error = TaskEnds.error(event);
          if (error != null || stage.isRedone && stage.end == 0) {
            String told = stage.hasError() ? null : redactor.apply(error, MAX_ERROR);
            stage.wasted(TaskEnds.millis(event) * 1000, told);
          }
          if (error != null) {
            failures.ofTask(stage, info, TaskEnds.wholeError(event), workload.records());
          }
          if (stage.query != null && stage.succeeded <= TASKS_TO_INSPECT) {
            inspect(stage, StageDetails.metricIds(info));
          }
        });
  }

  /** Executors tell of a stage whose first task runs for long, before its samples are named. */
  public void onMetricsInUse(int stageId, Collection<Long> metricIds) {
    withStage(
        stageId,
        stage -> {
          if (stage.query != null && !stage.accumulators.containsAll(metricIds)) {
            inspect(stage, metricIds);
          }
        });
  }

  private void inspect(StageRun stage, Collection<Long> metricIds) {
    stage.accumulators.addAll(metricIds);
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
