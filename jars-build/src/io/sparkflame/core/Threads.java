package io.sparkflame.core;

import java.util.concurrent.TimeUnit;

/** The profiler's own threads: daemons, so that they never keep a JVM alive. */
public final class Threads {
  public static final String PREFIX = "sparkflame-";

  private Threads() {}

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
