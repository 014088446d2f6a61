package io.sparkflame.session;

import io.sparkflame.core.Settings;
import io.sparkflame.core.Threads;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Table;
import io.sparkflame.spark.Host;
import io.sparkflame.spark.Reflect;
import io.sparkflame.spark.TaskEnds;
import io.sparkflame.store.Segment;
import io.sparkflame.store.SegmentFormat;
import io.sparkflame.store.Source;
import io.sparkflame.workload.WorkloadEvents;
import java.io.File;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkContext;

/** One profiled block of a running session. Python drives it through py4j. */
public final class Recording {
  private static final long LEASE_CHECK_MILLIS = 500;

  private final CountDownLatch stopped = new CountDownLatch(1);
  private SparkContext context;
  private Feed feed;
  private Tap tap;
  private WorkloadEvents workload;
  private Source source;

  /**
   * Uses the plugin if it runs, and otherwise attaches with these settings. The recording stops by
   * itself when Python deletes the lease file.
   */
  public synchronized void start(SparkContext running, Map<String, String> overrides, String lease)
      throws Exception {
    context = running;
    // A JVM on another machine never sees the file.
    if (new File(lease).exists()) {
      Threads.start("lease", Host.log(), () -> stopWithout(new File(lease)));
    }
    synchronized (Feeds.class) {
      feed = Feeds.of(context);
      if (feed == null) {
        feed = new Attachment(context, Host.settings(context.conf(), overrides));
      }
      source = new Source(context.applicationId(), Host.appName(context), "block", feed.settings());
      tap = new Tap(nextStage());
      workload = new WorkloadEvents(context.conf(), Host.log());
      context.addSparkListener(workload);
      context.addSparkListener(tap);
      feed.add(tap);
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
    return feed.settings();
  }

  /** The block's profile, as the bytes of one segment. */
  public synchronized byte[] stop() throws Exception {
    stopped.countDown();
    tap.endBefore(context.isStopped() ? Integer.MAX_VALUE : nextStage());
    Coverage reached;
    synchronized (Feeds.class) {
      try {
        TaskEnds.awaitDelivery(context);
        tap.awaitTasks(context.isStopped() ? 0 : 3000);
        reached = feed.complete(tap);
      } finally {
        context.removeSparkListener(tap);
        context.removeSparkListener(workload);
      }
    }
    Table table = tap.finish(reached, feed.settings().windowMillis);
    workload.annotate(table);
    source.noteSamplers(table.coverage);
    Segment segment = new Segment(1, 1, table, System.currentTimeMillis());
    return SegmentFormat.encode(segment, source);
  }

  private int nextStage() throws ReflectiveOperationException {
    return ((AtomicInteger) Reflect.field(context.dagScheduler(), "nextStageId")).get();
  }
}
