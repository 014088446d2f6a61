package io.sparkflame.wire;

import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Sends an executor's outbox to the driver, with at most one message in flight. */
public final class Sender {
  /** Delivers bytes and waits for the answer. A failure may have been delivered all the same. */
  public interface Link {
    Message.Reply ask(byte[] bytes) throws Exception;
  }

  private static final long FIRST_RETRY_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 120_000;

  private final Outbox outbox = new Outbox();
  private final Encoder encoder;
  private final Link link;
  private final Log log;
  private final long windowMillis;
  private final Thread thread;

  private boolean closing;
  private long ownCpu;

  public Sender(String sender, long windowMillis, Link link, Log log) {
    this.encoder = new Encoder(sender);
    this.windowMillis = windowMillis;
    this.link = link;
    this.log = log;
    thread = Threads.start("sender", log, this::run);
  }

  public void send(Message message) {
    outbox.add(message);
    synchronized (this) {
      notifyAll();
    }
  }

  /** Sends what is left, but waits for that no longer than told. */
  public void close(long millis) {
    synchronized (this) {
      closing = true;
      notifyAll();
    }
    Threads.join(thread, millis);
  }

  private void run() throws IOException, InterruptedException {
    long slowDown = 0;
    while (awaitData()) {
      Message message = outbox.take();
      long cpu = CpuClocks.ownNanos();
      message.table.coverage.add(Counter.COST_US, (cpu - ownCpu) / 1000);
      ownCpu = cpu;
      Message.Reply reply;
      while ((reply = deliver(encoder.encode(message))) == Message.Reply.RESEND_STACKS) {
        encoder.forget();
      }
      if (reply == null) {
        return;
      }
      slowDown = pauseAfter(reply, slowDown, windowMillis);
      outbox.setHurried(slowDown >= windowMillis);
      pause(slowDown);
    }
  }

  /** How long to send nothing after that reply, given the pause before it. */
  public static long pauseAfter(Message.Reply reply, long previous, long windowMillis) {
    return reply == Message.Reply.SLOW_DOWN
        ? Math.min(LONGEST_PAUSE_MILLIS, Math.max(2 * windowMillis, 2 * previous))
        : previous / 2;
  }

  /** Repeats the same bytes until they are answered; null if the executor stops before that. */
  private Message.Reply deliver(byte[] bytes) throws InterruptedException {
    for (long wait = FIRST_RETRY_MILLIS; ; wait = Math.min(2 * wait, windowMillis)) {
      boolean lastTry = isClosing();
      try {
        return link.ask(bytes);
      } catch (Exception failure) {
        if (lastTry) {
          return null;
        }
        log.warnOnce("ship", "cannot reach the driver (" + Log.describe(failure) + "); retrying");
        pause(wait);
      }
    }
  }

  private synchronized boolean isClosing() {
    return closing;
  }

  private synchronized boolean awaitData() throws InterruptedException {
    while (outbox.isEmpty() && !closing) {
      wait();
    }
    return !outbox.isEmpty();
  }

  private synchronized void pause(long millis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (!closing && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }
}
