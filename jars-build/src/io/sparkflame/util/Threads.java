package io.sparkflame.util;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** The profiler's own threads: daemons, so that they never keep a JVM alive. */
public final class Threads {
  public static final String PREFIX = "sparkflame-";

  /** Threads that work for the profiler and do not count their own cost. */
  public static final Pattern HELPERS =
      Pattern.compile(
          PREFIX + "(collector|store)|spark-listener-group-sparkflame|dispatcher-.*PluginEndpoint");

  private Threads() {}

  public static boolean isProfilers(String name) {
    return name.startsWith(PREFIX) || HELPERS.matcher(name).matches();
  }

  /** All live Java threads, found without stopping them. */
  public static List<Thread> all() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 64];
    return Arrays.asList(threads).subList(0, root.enumerate(threads));
  }

  public static Thread start(String name, Log log, Log.Action body) {
    // Spark exits an executor on an uncaught exception, hence the guard.
    Thread thread = new Thread(() -> log.guard("run the " + name + " thread", body), PREFIX + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Waits for the thread for a bounded time; returns whether it ended. */
  public static boolean join(Thread thread, long millis) {
    try {
      TimeUnit.MILLISECONDS.timedJoin(thread, millis);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }
}
