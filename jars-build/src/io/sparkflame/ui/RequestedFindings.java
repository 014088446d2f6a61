package io.sparkflame.ui;

import io.sparkflame.findings.Analyst;
import io.sparkflame.findings.Findings;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Works findings out when they are asked for, and keeps the latest. */
public final class RequestedFindings {
  interface Data {
    byte[] segment() throws IOException;
  }

  private static final long LIMIT_MILLIS = 20_000;
  private static final long POLL_MILLIS = 100;

  /** One child process at a time, however many applications this JVM serves. */
  private static final Semaphore TURN = new Semaphore(1, true);

  private final Analyst analyst;
  private final BooleanSupplier isStopping;
  private String latestKey;
  private Findings latest;

  /** A server that stops waits for its requests, so they give up. */
  public RequestedFindings(Analyst analyst, BooleanSupplier isStopping) {
    this.analyst = analyst;
    this.isStopping = isStopping;
  }

  /** The key differs wherever the data would. */
  Findings get(String key, String view, Data data) throws InterruptedException, IOException {
    long millis = LIMIT_MILLIS;
    while (!TURN.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      millis -= POLL_MILLIS;
      if (millis < LIMIT_MILLIS / 2 || isStopping.getAsBoolean()) {
        return Findings.absent("the server was busy with other findings");
      }
    }
    try {
      if (!key.equals(latestKey) || latest.json == null) {
        try (Analyst.Analysis analysis = analyst.begin(view)) {
          latest = analysis.of(data.segment(), millis, isStopping);
          latestKey = key;
        }
      }
      return latest;
    } finally {
      TURN.release();
    }
  }
}
