package io.sparkflame.driver;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.core.Threads;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.BusyThreadSampler;
import io.sparkflame.store.Archive;
import io.sparkflame.store.HadoopFolder;
import io.sparkflame.store.Source;
import io.sparkflame.store.Store;
import io.sparkflame.store.Summary;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;

/** The profile of one application, from its context's start to its stop. */
final class Application {
  private static final long LAST_DATA_MILLIS = 3000;

  /** How long after a window's end the executors' data for it is expected. */
  private static final long SEAL_DELAY_MILLIS = 3000;

  final Settings settings;
  final Collector collector;

  private final SparkContext context;
  private final Log log;
  private final Roster roster = new Roster();
  private final Archive archive;
  private final BusyThreadSampler driverThreads;
  private final ScriptSamples script;
  private final CountDownLatch finishing = new CountDownLatch(1);
  private final Thread sealer;

  private volatile Store store;

  Application(SparkContext context, Settings settings, String host, Log log) {
    this.context = context;
    this.settings = settings;
    this.log = log;
    archive = new Archive(settings, Archive.defaultBytes());
    collector = new Collector(archive, roster, settings.windowMillis);
    context.listenerBus().addToQueue(new SchedulerEvents(roster), "sparkflame");
    Labels process =
        Labels.NONE
            .with(Label.ROLE, "driver")
            .with(Label.EXECUTOR, "driver")
            .with(Label.HOST, host);
    driverThreads = new BusyThreadSampler(settings, process, Application::worksForTasks, log);
    script = new ScriptSamples(settings, process);
    sealer = Threads.start("collector", log, this::sealWindows);
  }

  /** In local mode, the tasks share the driver's JVM, and are sampled as an executor's. */
  private static boolean worksForTasks(String thread) {
    return thread.startsWith("Executor task ") || thread.startsWith("stdout writer for");
  }

  /** Starts storing; the folder's name is not known any earlier. */
  void open(String applicationId) throws IOException {
    Source source = new Source(applicationId, context.appName(), "driver", settings);
    Store.Opener opener =
        HadoopFolder.opener(settings.output, applicationId, context.hadoopConfiguration());
    store = new Store(archive, source, opener, log);
  }

  void finish() throws IOException, InterruptedException {
    try {
      context.listenerBus().waitUntilEmpty(500);
    } catch (TimeoutException behind) {
      // Events that are still queued only make the roster expect less.
    }
    driverThreads.stop();
    roster.await(0, true, LAST_DATA_MILLIS);
    finishing.countDown();
    Threads.join(sealer, LAST_DATA_MILLIS);
    seal(true);
    if (store != null) {
      Summary.lines(store.finish(), store.coverage()).forEach(log::info);
    }
  }

  private void sealWindows() throws InterruptedException {
    long delay = Math.min(SEAL_DELAY_MILLIS, settings.windowMillis / 2);
    while (true) {
      long now = System.currentTimeMillis();
      long due = Window.around(now - delay, settings.windowMillis).end + delay;
      if (finishing.await(due - now + 1, TimeUnit.MILLISECONDS)) {
        return;
      }
      log.guard("close a window", () -> seal(false));
      if (store != null) {
        store.update();
      }
    }
  }

  private void seal(boolean last) {
    collector.add(driverThreads.take());
    log.guard("read the script's samples", () -> collector.add(script.take(last)));
    collector.seal(System.currentTimeMillis(), last);
  }
}
