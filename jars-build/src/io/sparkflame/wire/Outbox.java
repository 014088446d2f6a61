package io.sparkflame.wire;

import io.sparkflame.model.Coarsener;

/** Where an executor's data waits to leave. It coalesces, so it never grows into a queue. */
public final class Outbox {
  private static final int MAX_ROWS = 40_000;
  private static final int MAX_STACKS = 10_000;

  private Message waiting = new Message();

  public synchronized void add(Message message) {
    waiting.addAll(message);
    Coarsener.shrink(waiting.table, MAX_ROWS, MAX_STACKS);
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
