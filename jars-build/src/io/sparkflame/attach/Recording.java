package io.sparkflame.attach;

import io.sparkflame.blocks.BlockRecorder;
import io.sparkflame.blocks.RunningSamplers;
import io.sparkflame.blocks.Samplers;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Table;
import io.sparkflame.spark.Scheduler;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.spark.TaskEnds;
import io.sparkflame.store.Segment;
import io.sparkflame.store.SegmentFormat;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.util.Threads;
import io.sparkflame.workload.WorkloadEvents;
import java.io.File;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;

/** One profiled block of a running session. Python drives it through py4j. */
public final class Recording {
  private static final long LEASE_CHECK_MILLIS = 500;

  private final CountDownLatch stopped = new CountDownLatch(1);
  private SparkContext context;
  private Samplers samplers;
  private BlockRecorder block;
  private WriterInfo writer;

  /**
   * Uses the plugin if it runs, and otherwise attaches with these settings. The recording stops by
   * itself when Python deletes the lease file.
   */
  public synchronized void start(SparkContext running, Map<String, String> overrides, String lease)
      throws Exception {
    context = running;
    // A JVM on another machine never sees the file.
    if (new File(lease).exists()) {
      Threads.start("lease", SparkProcess.log(), () -> stopWithout(new File(lease)));
    }
    synchronized (RunningSamplers.class) {
      samplers = RunningSamplers.of(context);
      if (samplers == null) {
        samplers = new AttachedSamplers(context, SparkProcess.settings(context.conf(), overrides));
      }
      writer =
          new WriterInfo(
              context.applicationId(), SparkProcess.appName(context), "block", samplers.settings());
      block =
          new BlockRecorder(
              nextStage(),
              new WorkloadEvents(
                  context, samplers.settings(), System.currentTimeMillis(), SparkProcess.log()));
      try {
        context.addSparkListener(block.workload);
        context.addSparkListener(block);
        samplers.add(block);
        block.workload.noteReady();
      } catch (RuntimeException | Error failure) {
        stopped.countDown();
        removeListeners();
        throw failure;
      }
    }
  }

  private void stopWithout(File lease) throws Exception {
    while (!stopped.await(LEASE_CHECK_MILLIS, TimeUnit.MILLISECONDS) && !context.isStopped()) {
      if (!lease.exists()) {
        synchronized (this) {
          if (stopped.getCount() > 0) {
            stop();
          }
        }
      }
    }
  }

  public Settings settings() {
    return samplers.settings();
  }

  /** The block's profile, as the bytes of one segment. */
  public synchronized byte[] stop() throws Exception {
    stopped.countDown();
    block.workload.noteEnd();
    Coverage reached;
    synchronized (RunningSamplers.class) {
      try {
        try {
          block.endBefore(context.isStopped() ? Integer.MAX_VALUE : nextStage());
          TaskEnds.awaitDelivery(context);
          block.awaitTasks(context.isStopped() ? 0 : 3000);
        } finally {
          reached = samplers.complete(block);
        }
      } finally {
        removeListeners();
      }
    }
    Table table = block.finish(reached, samplers.settings().windowMillis);
    block.workload.annotate(table);
    block.workload.release();
    writer.noteSamplers(table.coverage);
    Segment segment = new Segment(1, 1, table, System.currentTimeMillis());
    return SegmentFormat.encode(segment, writer);
  }

  private void removeListeners() {
    context.removeSparkListener(block);
    context.removeSparkListener(block.workload);
  }

  private int nextStage() throws ReflectiveOperationException {
    return new Scheduler(context).nextStageId();
  }
}
