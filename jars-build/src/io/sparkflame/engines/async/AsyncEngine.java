package io.sparkflame.engines.async;

import io.sparkflame.config.BudgetShare;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.FrameNames;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;

/**
 * One user of this JVM's async-profiler. In local mode the driver and the executor are two, and
 * each gets all events.
 */
public final class AsyncEngine implements Engine {
  /** A signal's cost is taken to be this until enough of them have been measured. */
  private static final long FIRST_GUESS_NANOS = 40_000;

  private static final long SIGNALS_TO_MEASURE = 500;

  /** In a JVM older than this, the JIT has compiled code that matters. */
  private static final long WARM_MILLIS = 60_000;

  private static final int MAX_WAITING = 200_000;
  private static final Object LOCK = new Object();
  private static final List<AsyncEngine> USERS = new ArrayList<>();
  private static final Set<Thread> FOLLOWED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  private static FrameNames names;
  private static AsyncRun run;
  private static AsyncEngine leader;
  private static long runInterval;
  private static boolean loadedLate;

  private final AsyncLibrary library;
  private final Settings settings;
  private final Target target;
  private List<EngineEvent> waiting = new ArrayList<>();
  private long costNanos;
  private volatile long intervalNanos;

  private AsyncEngine(AsyncLibrary library, Settings settings, Target target) {
    this.library = library;
    this.settings = settings;
    this.target = target;
  }

  /** Code that the JIT compiles from now on keeps what it takes to see inlined methods. */
  public static void preload(Settings settings) throws Exception {
    AsyncLibrary.load(settings);
  }

  public static Engine open(
      Settings settings, Target target, boolean isAttached, Consumer<String> notes)
      throws Exception {
    synchronized (LOCK) {
      RuntimeMXBean jvm = ManagementFactory.getRuntimeMXBean();
      if (!AsyncLibrary.isLoaded()) {
        loadedLate =
            (isAttached || jvm.getUptime() > WARM_MILLIS)
                && !jvm.getInputArguments().contains("-XX:+DebugNonSafepoints");
      }
      AsyncEngine engine = new AsyncEngine(AsyncLibrary.load(settings), settings, target);
      USERS.add(engine);
      try {
        collect(engine);
      } catch (Exception failure) {
        USERS.remove(engine);
        throw failure;
      }
      if (loadedLate) {
        notes.accept(
            "in code that was compiled before sampling began, an inlined method's time shows under"
                + " its caller; to see it, start the JVM with the plugin or the agent");
      }
      return engine;
    }
  }

  /** Hands new events to all users, and starts a new run where the old one no longer suits them. */
  private static void collect(AsyncEngine caller) throws Exception {
    // The user that wants most sets the options, and pays.
    AsyncEngine wanted = USERS.stream().min(Comparator.comparing(user -> user.target)).orElse(null);
    if (run == null) {
      start(wanted, FIRST_GUESS_NANOS);
      return;
    }
    AsyncRun old = run;
    boolean isMeasured = old.cost.signals() >= SIGNALS_TO_MEASURE;
    long signalNanos = isMeasured ? old.cost.nanosPerSignal() : FIRST_GUESS_NANOS;
    boolean ends =
        wanted != leader
            || old.isOld()
            || isMeasured && signalNanos > leader.settings.budget * runInterval;
    run = ends ? null : old;
    List<EngineEvent> events = old.read(ends);
    leader.costNanos += old.cost.takeNanos();
    for (AsyncEngine user : USERS) {
      user.waiting.addAll(user.waiting.size() < MAX_WAITING ? events : Collections.emptyList());
    }
    if (!USERS.contains(caller)) {
      caller.waiting.addAll(events);
    }
    if (ends) {
      start(wanted, signalNanos);
    }
  }

  private static void start(AsyncEngine user, long signalNanos) throws Exception {
    leader = user;
    if (user == null) {
      names = null;
      return;
    }
    names = names == null ? new FrameNames() : names;
    runInterval =
        Math.max(
            user.settings.intervalNanos,
            (long) (signalNanos / BudgetShare.ASYNC_OR_PERF.of(user.settings)));
    run = new AsyncRun(user.library, user.settings, user.target, runInterval, names);
    user.intervalNanos = run.wallIntervalNanos;
    for (Thread thread : FOLLOWED.toArray(new Thread[0])) {
      user.library.addThread(thread);
    }
  }

  @Override
  public long intervalNanos() {
    return intervalNanos;
  }

  @Override
  public void follow(Thread thread) throws ReflectiveOperationException {
    if (thread.isAlive() && FOLLOWED.add(thread)) {
      library.addThread(thread);
    }
  }

  @Override
  public List<EngineEvent> drain(Coverage coverage) throws Exception {
    synchronized (LOCK) {
      if (USERS.contains(this)) {
        collect(this);
      }
      coverage.add(
          target == Target.DRIVER ? Counter.DRIVER_COST_US : Counter.COST_US, costNanos / 1000);
      costNanos = 0;
      List<EngineEvent> taken = waiting;
      waiting = new ArrayList<>();
      return taken;
    }
  }

  @Override
  public void stop() throws Exception {
    synchronized (LOCK) {
      if (USERS.remove(this)) {
        if (target == Target.TASKS) {
          FOLLOWED.clear();
        }
        collect(this);
      }
    }
  }

  @Override
  public void close() throws Exception {
    stop();
  }
}
