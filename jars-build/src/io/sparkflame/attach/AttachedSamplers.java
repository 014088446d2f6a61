package io.sparkflame.attach;

import io.sparkflame.blocks.BlockRecorder;
import io.sparkflame.blocks.RunningSamplers;
import io.sparkflame.blocks.Samplers;
import io.sparkflame.config.Settings;
import io.sparkflame.memory.Memory;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Table;
import io.sparkflame.spark.DriverLabels;
import io.sparkflame.spark.OwnJar;
import io.sparkflame.spark.Reservation;
import io.sparkflame.spark.Scheduler;
import io.sparkflame.spark.TaskThreads;
import io.sparkflame.store.Summary;
import io.sparkflame.threads.ThreadSampler;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import io.sparkflame.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Samplers put on the executors of a session that has no plugin, for as long as it has blocks. */
final class AttachedSamplers implements Samplers {
  /** How long a command waits for free slots. */
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);

  private static final long WATCH_MILLIS = 250;
  private static final int TURNS_PER_TAKE = 20;

  private final SparkContext context;
  private final Settings settings;
  private final CommandRunner runner;
  private final Scheduler scheduler;
  private final Memory memory;
  private final Broadcast<String> lease;
  private final List<BlockRecorder> blocks = new CopyOnWriteArrayList<>();
  private final Log log = new Log(line -> {}, this::note);
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Set<String> started = ConcurrentHashMap.newKeySet();
  private final HashMap<String, Integer> received = new HashMap<>();
  private final CountDownLatch ending = new CountDownLatch(1);

  private ThreadSampler driverThreads;
  private Thread watcher;
  private int round;

  AttachedSamplers(SparkContext context, Settings settings) throws Exception {
    this.context = context;
    this.settings = settings;
    runner = new CommandRunner(context);
    scheduler = new Scheduler(context);
    memory =
        new Memory(
            settings, () -> Reservation.watch(context.conf(), DriverLabels.of(context)), log);
    OwnJar.ship(context);
    lease = JavaSparkContext.fromSparkContext(context).broadcast("sparkflame");
  }

  @Override
  public Settings settings() {
    return settings;
  }

  @Override
  public void add(BlockRecorder block) {
    block.expectUnseenTasks();
    if (watcher != null) {
      offerDriver(false);
      blocks.add(block);
      return;
    }
    blocks.add(block);
    driverThreads =
        new ThreadSampler(settings, DriverLabels.of(context), true, TaskThreads::matches, log);
    RunningSamplers.register(context, this);
    onOwnThread(this::startNewcomers);
    // Reaching the executors is not the block's work.
    driverThreads.take(false);
    watcher = Threads.start("attach-watcher", log, this::watch);
  }

  @Override
  public Coverage complete(BlockRecorder block) {
    boolean last = blocks.size() == 1;
    offerDriver(last);
    block.closeToDriver();
    if (last) {
      RunningSamplers.unregister(context);
      ending.countDown();
      // Its command may be waiting for a slot.
      watcher.interrupt();
      Threads.join(watcher, 1000);
    }
    Set<String> answered = ConcurrentHashMap.newKeySet();
    if (!context.isStopped()) {
      onOwnThread(
          () ->
              send(
                  last ? SamplerCommand.Kind.STOP : SamplerCommand.Kind.COLLECT,
                  started,
                  answered));
    }
    if (last && !context.isStopped()) {
      log.guard("end the samplers' lease", () -> lease.destroy());
    }
    Coverage reached = new Coverage();
    for (String executor : new TreeSet<>(seen)) {
      Status status = started.contains(executor) ? Status.LOST : Status.SEEN;
      reached.mark(executor, answered.contains(executor) ? Status.COMPLETE : status);
    }
    blocks.remove(block);
    return reached;
  }

  private void onOwnThread(Log.Action commands) {
    Threads.join(
        Threads.start("attach", log, commands), 2 * TimeUnit.NANOSECONDS.toMillis(PATIENCE));
  }

  /** Picks up executors that join, and those that were busy. */
  private void watch() {
    long nextTry = System.nanoTime();
    int turns = 0;
    try {
      while (!ending.await(WATCH_MILLIS, TimeUnit.MILLISECONDS) && !context.isStopped()) {
        if (memory.isUrgent() || ++turns % TURNS_PER_TAKE == 0) {
          offerDriver(false);
        }
        if (System.nanoTime() - nextTry < 0 && seen.containsAll(scheduler.executors().keySet())) {
          continue;
        }
        Set<String> before = new TreeSet<>(started);
        startNewcomers();
        nextTry = System.nanoTime() + (started.containsAll(seen) ? 0 : 2 * PATIENCE);
        List<String> late = new ArrayList<>(started);
        late.removeAll(before);
        if (!late.isEmpty()) {
          note("executors " + Summary.someOf(late) + " were reached only after the block began");
        }
      }
    } catch (InterruptedException ended) {
      Thread.currentThread().interrupt();
    } catch (Exception failure) {
      if (ending.getCount() > 0 && !context.isStopped()) {
        note("could not pick up new executors (" + Log.describe(failure) + ")");
      }
    } finally {
      // With nobody to take its samples, it would only fill the heap.
      driverThreads.take(true);
      if (context.isStopped()) {
        RunningSamplers.unregister(context);
      }
    }
  }

  private void startNewcomers() throws Exception {
    seen.addAll(scheduler.executors().keySet());
    if (!started.containsAll(seen)) {
      send(SamplerCommand.Kind.START, seen, started);
    }
  }

  /** Repeats the command until each of these executors has answered or is gone, or time is up. */
  private void send(SamplerCommand.Kind kind, Set<String> executors, Set<String> answered)
      throws Exception {
    long deadline = System.nanoTime() + PATIENCE;
    long pause = WATCH_MILLIS;
    while (deadline - System.nanoTime() > 0) {
      Map<String, String> hosts = scheduler.executors();
      hosts.keySet().retainAll(executors);
      hosts.keySet().removeAll(answered);
      if (hosts.isEmpty()) {
        return;
      }
      SamplerCommand command = nextCommand(kind);
      Message answers = runner.run(command, hosts, deadline - System.nanoTime());
      Set<String> answering = answers.table.coverage.executors.keySet();
      answered.addAll(answering);
      if (kind != SamplerCommand.Kind.START) {
        acknowledge(answering, command.round);
      }
      if (answering.isEmpty()) {
        // Each try is a job in the user's UI and event log.
        TimeUnit.NANOSECONDS.sleep(Math.min(pause * 1_000_000, deadline - System.nanoTime()));
        pause *= 2;
      }
      answering.clear();
      blocks.forEach(block -> answers.metricsInUse.forEach(block.workload::onMetricsInUse));
      offer(answers.table);
    }
  }

  private synchronized SamplerCommand nextCommand(SamplerCommand.Kind kind) {
    HashMap<String, String> given = new HashMap<>(settings.effective);
    return new SamplerCommand(kind, lease.id(), given, ++round, new HashMap<>(received));
  }

  private synchronized void acknowledge(Set<String> executors, int answeredRound) {
    executors.forEach(executor -> received.put(executor, answeredRound));
  }

  private void offerDriver(boolean isLast) {
    Table table = driverThreads.take(isLast);
    memory.addTo(table, true);
    offer(table);
  }

  private void offer(Table table) {
    blocks.forEach(block -> block.offer(table));
  }

  private void note(String text) {
    Table table = new Table();
    table.coverage.note(text);
    offer(table);
  }
}
