package io.sparkflame.driver;

import io.sparkflame.blocks.BlockRecorder;
import io.sparkflame.blocks.RunningSamplers;
import io.sparkflame.blocks.Samplers;
import io.sparkflame.config.Settings;
import io.sparkflame.findings.Analyst;
import io.sparkflame.findings.Findings;
import io.sparkflame.memory.Memory;
import io.sparkflame.memory.MemoryWatch;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.python.ScriptSamples;
import io.sparkflame.spark.DriverLabels;
import io.sparkflame.spark.LoggedProfile;
import io.sparkflame.spark.Reservation;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.spark.TaskEnds;
import io.sparkflame.spark.TaskThreads;
import io.sparkflame.store.Archive;
import io.sparkflame.store.HadoopFolder;
import io.sparkflame.store.Store;
import io.sparkflame.store.Summary;
import io.sparkflame.store.ViewerData;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.threads.ThreadSampler;
import io.sparkflame.ui.RequestedFindings;
import io.sparkflame.ui.Routes;
import io.sparkflame.ui.Served;
import io.sparkflame.ui.Tab;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import io.sparkflame.workload.WorkloadEvents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Collections;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;

/** The profile of one application, from its context's start to its stop. */
final class Application implements Samplers {
  private static final long LAST_DATA_MILLIS = 3000;

  /** How long after a window's end the executors' data for it is expected. */
  private static final long SEAL_DELAY_MILLIS = 3000;

  /** With starting and ending Python, findings hold up the job's exit for at most three seconds. */
  private static final long FINDINGS_MILLIS = 2800;

  private static final String NO_MARK = "";

  final Collector collector;

  private final Settings settings;
  private final SparkContext context;
  private final Log log;
  private final ExecutorTracker executors = new ExecutorTracker();
  private final Archive archive;
  private final WorkloadEvents workload;
  private final ThreadSampler driverThreads;
  private final ScriptSamples script;
  private final Memory memory;
  private final BlockingQueue<String> marks = new LinkedBlockingQueue<>(1000);
  private final Thread sealer;
  private final Analyst analyst;

  private volatile WriterInfo writer;
  private volatile Store store;
  private volatile boolean finishing;

  Application(SparkContext context, Settings settings, Log log) {
    this.context = context;
    this.settings = settings;
    this.log = log;
    analyst =
        new Analyst(
            key -> context.conf().get(key, null), Reservation.ofDriverOnYarn(context.conf()));
    archive = new Archive(settings, Archive.defaultBytes());
    workload = new WorkloadEvents(context, settings, context.startTime(), log);
    collector =
        new Collector(
            archive,
            executors,
            settings.windowMillis,
            workload::onMetricsInUse,
            workload::notice,
            table -> {
              workload.annotate(table);
              if (writer != null) {
                writer.noteSamplers(table.coverage);
              }
            });
    context
        .listenerBus()
        .addToQueue(new SchedulerEvents(executors, workload, marks::offer, log), "sparkflame");
    memory =
        new Memory(
            settings, () -> Reservation.watch(context.conf(), DriverLabels.of(context)), log);
    script = new ScriptSamples(settings, DriverLabels.of(context));
    driverThreads =
        new ThreadSampler(settings, DriverLabels.of(context), false, TaskThreads::matches, log);
    sealer = Threads.start("collector", log, this::sealWindows);
  }

  /** Starts storing; the folder's name is not known any earlier. */
  void open(String applicationId) throws IOException {
    writer =
        new WriterInfo(attemptId(applicationId), SparkProcess.appName(context), "driver", settings);
    Store.Opener opener =
        HadoopFolder.opener(settings.output, applicationId, context.hadoopConfiguration());
    Consumer<String> onOpen =
        url -> log.guard("note the folder", () -> LoggedProfile.tell(context, url, writer.id));
    store = new Store(archive, writer, opener, onOpen, log);
    RunningSamplers.register(context, this);
    workload.noteReady();
    if (context.ui().isDefined()) {
      Routes routes =
          new Routes(
              () -> new Served(archive, writer, null, () -> {}),
              new RequestedFindings(analyst, context::isStopped));
      log.guard("add the tab to the Spark UI", () -> Tab.attach(context.ui().get(), routes));
    }
  }

  /** Each attempt numbers its stages from zero, so a later one is stored as another application. */
  private String attemptId(String applicationId) {
    String attempt =
        context.applicationAttemptId().isEmpty() ? "1" : context.applicationAttemptId().get();
    return attempt.equals("1") ? applicationId : applicationId + "_" + attempt;
  }

  boolean hasExecutorCrashed() {
    return executors.hasCrash();
  }

  void finish() throws IOException, InterruptedException {
    workload.noteEnd();
    RunningSamplers.unregister(context);
    TaskEnds.awaitDelivery(context);
    collectDriver(true, true);
    Findings[] findings = {Findings.absent("the profile could not be put together")};
    try (Analyst.Analysis analysis = analyst.begin("")) {
      executors.await(0, true, LAST_DATA_MILLIS);
      finishing = true;
      marks.offer(NO_MARK);
      Threads.join(sealer, LAST_DATA_MILLIS);
      seal(true, Collections.emptySet());
      if (store == null) {
        return;
      }
      // The last segment is stored meanwhile, whatever becomes of the findings.
      store.update();
      log.guard(
          "work out the findings",
          () -> {
            byte[] whole =
                ViewerData.encode(archive.segments(), row -> true, archive.coverage(), writer);
            findings[0] = analysis.of(whole, FINDINGS_MILLIS, () -> false);
            store.add(findings[0], whole);
          });
    }
    String location = store.finish();
    Summary.lines(location, archive.coverage()).forEach(log::info);
    if (!tellLauncher(location)) {
      findings[0].forLog().forEach(log::info);
    }
  }

  /** `sparkflame submit` explains the profile, if the driver ran on its machine. */
  private boolean tellLauncher(String location) throws IOException {
    String file = settings.internal("locations");
    boolean isThere = file != null && Files.isWritable(Paths.get(file));
    if (isThere) {
      Files.write(Paths.get(file), Collections.singleton(location), StandardOpenOption.APPEND);
    }
    return isThere;
  }

  @Override
  public Settings settings() {
    return settings;
  }

  @Override
  public void add(BlockRecorder block) {
    collectDriver(false, true);
    collector.blocks.add(block);
  }

  @Override
  public Coverage complete(BlockRecorder block) throws InterruptedException {
    try {
      collectDriver(false, true);
      block.closeToDriver();
      return executors.await(block.firstStage, false, 2 * LAST_DATA_MILLIS);
    } finally {
      collector.blocks.remove(block);
    }
  }

  private void sealWindows() throws InterruptedException {
    long delay = Math.min(SEAL_DELAY_MILLIS, settings.windowMillis / 2);
    while (true) {
      long now = System.currentTimeMillis();
      long due = Window.around(now - delay, settings.windowMillis).end + delay;
      String mark = awaitMark(due);
      if (finishing) {
        return;
      }
      if (mark != null) {
        executors.await(0, false, LAST_DATA_MILLIS);
      }
      log.guard(
          "close a window",
          () -> seal(false, mark == null ? Collections.emptySet() : Collections.singleton(mark)));
      if (store != null) {
        store.update();
      }
    }
  }

  /** Null once that moment has passed, or sooner if the driver may be about to be killed. */
  private String awaitMark(long due) throws InterruptedException {
    String mark = null;
    for (long left; mark == null && (left = due - System.currentTimeMillis()) >= 0; ) {
      if (memory.isUrgent() && store != null) {
        break;
      }
      mark = marks.poll(Math.min(left + 1, MemoryWatch.PAUSE_MILLIS), TimeUnit.MILLISECONDS);
    }
    return mark;
  }

  private void collectDriver(boolean stopsSampling, boolean isAnEdge) {
    Table table = driverThreads.take(stopsSampling);
    memory.addTo(table, isAnEdge);
    collector.add(table);
  }

  private void seal(boolean last, Collection<String> completed) {
    collectDriver(false, false);
    log.guard("read the script's samples", () -> collector.add(script.take(last)));
    collector.seal(System.currentTimeMillis(), last, completed);
  }
}
