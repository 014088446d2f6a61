package io.sparkflame.driver;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes the profiler's own listener thread take its events in batches. With many tiny tasks, waking
 * it for each event costs more than all its work.
 */
final class ListenerBatching {
  private static final long NAP_MILLIS = 25;

  /** A task that was launched this recently shows that no backlog is waiting. */
  private static final long CAUGHT_UP_MILLIS = 5;

  private ListenerBatching() {}

  static void afterTaskLaunchedAt(long epochMillis) {
    if (System.currentTimeMillis() - epochMillis <= CAUGHT_UP_MILLIS) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(NAP_MILLIS));
    }
  }
}
