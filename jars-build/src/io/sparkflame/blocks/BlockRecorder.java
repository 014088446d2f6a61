package io.sparkflame.blocks;

import io.sparkflame.accounting.UnseenTasks;
import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Label;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.python.ScriptSamples;
import io.sparkflame.spark.OwnJobs;
import io.sparkflame.spark.TaskEnds;
import io.sparkflame.workload.WorkloadEvents;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/**
 * Picks one block's samples from the samplers. Stage ids only ever grow, so the stages that the
 * block started are a range, and its edges are exact whatever the windows are.
 */
public final class BlockRecorder extends SparkListener {
  private static final int MAX_ROWS = 100_000;
  private static final int MAX_POINTS = 10_000;

  /** Below this share, a shortfall is the difference between two ways of rounding. */
  private static final double TOLERANCE = 0.03;

  public final int firstStage;
  public final WorkloadEvents workload;

  private final Table table = new Table();
  private final Set<Integer> ownStages = new HashSet<>();

  private int endStage = Integer.MAX_VALUE;
  private boolean takesDriver = true;
  private long expectedMicros;
  private int running;

  /** Null where the plugin sees every task. */
  private UnseenTasks unseen;

  public BlockRecorder(int firstStage, WorkloadEvents workload) {
    this.workload = workload;
    this.firstStage = firstStage;
  }

  public synchronized void expectUnseenTasks() {
    unseen = new UnseenTasks();
    workload.expectLateSamples();
  }

  public synchronized void endBefore(int stage) {
    endStage = stage;
  }

  /** What the driver does from now on is no longer the block's. */
  public synchronized void closeToDriver() {
    takesDriver = false;
  }

  public synchronized void offer(Table offered) {
    for (Row row : offered.rows()) {
      String stage = row.labels.get(Label.STAGE);
      // Python samples the block's own thread itself, from edge to edge.
      boolean isDriverJvm =
          row.labels.isDriver() && !ScriptSamples.THREAD.equals(row.labels.get(Label.THREAD));
      if (isDriverJvm ? takesDriver : stage != null && covers(Integer.parseInt(stage))) {
        table.add(row);
      }
    }
    table.addAllButRows(offered);
    table.memory.shrink(MAX_POINTS, table.coverage);
    if (table.size() > 2 * MAX_ROWS) {
      Coarsener.shrink(table, MAX_ROWS, MAX_ROWS / 2);
    }
  }

  private boolean covers(int stage) {
    return firstStage <= stage && stage < endStage && !ownStages.contains(stage);
  }

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted event) {
    Properties properties = event.properties();
    if (properties != null && properties.getProperty(OwnJobs.PROPERTY) != null) {
      ownStages.add(event.stageInfo().stageId());
    }
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
    if (covers(event.stageId()) && !TaskEnds.isRepeat(event)) {
      running--;
      notifyAll();
      expectedMicros += TaskEnds.millis(event) * 1000;
      if (unseen != null) {
        unseen.taskEnded(
            event.stageId(),
            event.taskInfo().executorId(),
            TaskEnds.millis(event) * 1000,
            event.taskInfo().finishTime());
      }
    }
  }

  @Override
  public synchronized void onTaskStart(SparkListenerTaskStart event) {
    running += covers(event.stageId()) ? 1 : 0;
  }

  /** After a failure or a cancellation, the block's other tasks take a moment to end. */
  public synchronized void awaitTasks(long millis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (running > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (running > 0) {
      table.coverage.note(
          running
              + " tasks were still running when the block ended; their last seconds may be"
              + " missing");
    }
  }

  /** The block's table, with its task time checked against the scheduler's. */
  public synchronized Table finish(Coverage reached, long windowMillis) {
    if (unseen != null) {
      unseen.addTo(table, reached.executorsWith(Status.COMPLETE), windowMillis);
    }
    long recorded = 0;
    for (Row row : table.rows()) {
      recorded += row.labels.isDriver() ? 0 : row.get(Metric.WALL);
    }
    long missing = expectedMicros - recorded;
    Coverage coverage = table.coverage;
    coverage.addAll(reached);
    coverage.set(Counter.TASK_US, recorded);
    coverage.set(Counter.DROPPED_US, missing > TOLERANCE * expectedMicros ? missing : 0);
    coverage.finished = true;
    return table;
  }
}
