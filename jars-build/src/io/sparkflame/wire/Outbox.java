package io.sparkflame.wire;

import io.sparkflame.model.Coarsener;

/** Where an executor's data waits to leave. It coalesces, so it never grows into a queue. */
public final class Outbox {
  private static final int MAX_ROWS = 40_000;
  private static final int MAX_STACKS = 10_000;
  private static final int HURRIED_ROWS = 1_500;

  private Message waiting = new Message();
  private boolean isHurried;

  public synchronized void add(Message message) {
    waiting.addAll(message);
    Coarsener.shrink(waiting.table, isHurried ? HURRIED_ROWS : MAX_ROWS, MAX_STACKS);
  }

  /** Fewer reports relieve a busy driver only if they are no larger, so detail must give. */
  public synchronized void setHurried(boolean hurried) {
    isHurried = hurried;
  }

  public synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  public synchronized Message take() {
    Message taken = waiting;
    waiting = new Message();
    return taken;
  }
}
