package io.sparkflame.session;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.core.Threads;
import io.sparkflame.driver.DriverThreads;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Table;
import io.sparkflame.spark.OwnJar;
import io.sparkflame.store.Summary;
import io.sparkflame.threads.ThreadSampler;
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

/** Samplers put on the executors of a session that has no plugin, for as long as it has taps. */
final class Attachment implements Feed {
  /** How long an errand waits for free slots. */
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);

  private static final long WATCH_MILLIS = 250;
  private static final int TURNS_PER_TAKE = 20;

  private final SparkContext context;
  private final Settings settings;
  private final Courier courier;
  private final Broadcast<String> lease;
  private final List<Tap> taps = new CopyOnWriteArrayList<>();
  private final Log log = new Log(line -> {}, this::note);
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Set<String> started = ConcurrentHashMap.newKeySet();
  private final HashMap<String, Integer> received = new HashMap<>();
  private final CountDownLatch ending = new CountDownLatch(1);

  private ThreadSampler driverThreads;
  private Thread watcher;
  private int round;

  Attachment(SparkContext context, Settings settings) throws Exception {
    this.context = context;
    this.settings = settings;
    courier = new Courier(context);
    OwnJar.ship(context);
    lease = JavaSparkContext.fromSparkContext(context).broadcast("sparkflame");
  }

  @Override
  public Settings settings() {
    return settings;
  }

  @Override
  public void add(Tap tap) {
    tap.expectUnseenTasks();
    if (watcher != null) {
      offer(driverThreads.take(false));
      taps.add(tap);
      return;
    }
    taps.add(tap);
    Feeds.register(context, this);
    onOwnThread(this::startNewcomers);
    driverThreads = DriverThreads.sample(context, settings, true, log);
    watcher = Threads.start("attach-watcher", log, this::watch);
  }

  @Override
  public Coverage complete(Tap tap) {
    boolean last = taps.size() == 1;
    offer(driverThreads.take(last));
    tap.closeToDriver();
    if (last) {
      Feeds.unregister(context);
      ending.countDown();
      // Its errand may be waiting for a slot.
      watcher.interrupt();
      Threads.join(watcher, 1000);
    }
    Set<String> answered = ConcurrentHashMap.newKeySet();
    if (!context.isStopped()) {
      onOwnThread(() -> send(last ? Errand.Kind.STOP : Errand.Kind.COLLECT, started, answered));
    }
    if (last && !context.isStopped()) {
      log.guard("end the samplers' lease", () -> lease.destroy());
    }
    Coverage reached = new Coverage();
    for (String executor : new TreeSet<>(seen)) {
      Status status = started.contains(executor) ? Status.LOST : Status.SEEN;
      reached.mark(executor, answered.contains(executor) ? Status.COMPLETE : status);
    }
    taps.remove(tap);
    return reached;
  }

  private void onOwnThread(Log.Action errands) {
    Threads.join(
        Threads.start("attach", log, errands), 2 * TimeUnit.NANOSECONDS.toMillis(PATIENCE));
  }

  /** Picks up executors that join, and those that were busy. */
  private void watch() {
    long nextTry = System.nanoTime();
    int turns = 0;
    try {
      while (!ending.await(WATCH_MILLIS, TimeUnit.MILLISECONDS) && !context.isStopped()) {
        if (++turns % TURNS_PER_TAKE == 0) {
          offer(driverThreads.take(false));
        }
        if (System.nanoTime() - nextTry < 0 && seen.containsAll(courier.executors().keySet())) {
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
        Feeds.unregister(context);
      }
    }
  }

  private void startNewcomers() throws Exception {
    seen.addAll(courier.executors().keySet());
    if (!started.containsAll(seen)) {
      send(Errand.Kind.START, seen, started);
    }
  }

  /** Repeats the errand until each of these executors has answered or is gone, or time is up. */
  private void send(Errand.Kind kind, Set<String> executors, Set<String> answered)
      throws Exception {
    long deadline = System.nanoTime() + PATIENCE;
    long pause = WATCH_MILLIS;
    while (deadline - System.nanoTime() > 0) {
      Map<String, String> hosts = courier.executors();
      hosts.keySet().retainAll(executors);
      hosts.keySet().removeAll(answered);
      if (hosts.isEmpty()) {
        return;
      }
      Errand errand = nextErrand(kind);
      Message answers = courier.run(errand, hosts, deadline - System.nanoTime());
      Set<String> answering = answers.table.coverage.executors.keySet();
      answered.addAll(answering);
      if (kind != Errand.Kind.START) {
        acknowledge(answering, errand.round);
      }
      if (answering.isEmpty()) {
        // Each try is a job in the user's UI and event log.
        TimeUnit.NANOSECONDS.sleep(Math.min(pause * 1_000_000, deadline - System.nanoTime()));
        pause *= 2;
      }
      answering.clear();
      offer(answers.table);
    }
  }

  private synchronized Errand nextErrand(Errand.Kind kind) {
    HashMap<String, String> given = new HashMap<>(settings.effective);
    return new Errand(kind, lease.id(), given, ++round, new HashMap<>(received));
  }

  private synchronized void acknowledge(Set<String> executors, int answeredRound) {
    executors.forEach(executor -> received.put(executor, answeredRound));
  }

  private void offer(Table table) {
    taps.forEach(tap -> tap.offer(table));
  }

  private void note(String text) {
    Table table = new Table();
    table.coverage.note(text);
    offer(table);
  }
}
