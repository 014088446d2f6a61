package io.sparkflame.sampling;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Chooses the time between ticks so that their cost stays within a share of the time observed. On
 * busy cores a few slow ticks are most of that cost. One of them must not stop the sampling, so its
 * extra cost is spread over later ticks.
 */
public final class Pace {
  private static final double SMOOTHING = 0.2;
  private static final double OUTLIER_FACTOR = 6;

  /**
   * Ticks cost most while the JVM warms up, and a short job would get next to no samples. So a
   * credit pays for what the first ticks cost beyond the usual.
   */
  private static final int STARTING_TICKS = 60;

  private static final long USUAL_COST_NANOS = 1_500_000;
  private static final long CREDIT_NANOS = 250_000_000;

  /** A debt of more than this long's budget is paid at once, by a long pause. */
  private static final long DEBT_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(30);

  /**
   * One such debt in this many ticks is dropped instead: it means that the whole JVM was frozen.
   */
  private static final long TICKS_PER_FREEZE = 100_000;

  private final long shortestNanos;
  private final double share;

  private double costPerThread;
  private double credit = CREDIT_NANOS;
  private double debt;
  private double instalment;
  private long ticks;
  private long lastFreeze = -TICKS_PER_FREEZE;

  public Pace(long shortestNanos, double share) {
    this.shortestNanos = shortestNanos;
    this.share = share;
    this.costPerThread = shortestNanos * share;
  }

  /** Notes what a tick cost, and among how many working threads that cost is spread. */
  public void record(long costNanos, int threads) {
    double cost = (double) costNanos / threads;
    if (++ticks <= STARTING_TICKS) {
      double forgiven = Math.min(credit, Math.max(0, cost - USUAL_COST_NANOS));
      credit -= forgiven;
      cost -= forgiven;
    }
    double smooth = Math.min(cost, costPerThread * OUTLIER_FACTOR);
    costPerThread = Math.max(1000, costPerThread + SMOOTHING * (smooth - costPerThread));
    debt += cost - smooth;
    double excess = Math.max(0, debt - DEBT_LIMIT_NANOS * share);
    if (excess > 0 && ticks - lastFreeze >= TICKS_PER_FREEZE) {
      lastFreeze = ticks;
      debt -= excess;
      excess = 0;
    }
    instalment = Math.min(debt, excess + Math.max(costPerThread, shortestNanos * share));
    debt -= instalment;
  }

  public long intervalNanos() {
    return Math.max(shortestNanos, (long) ((costPerThread + instalment) / share));
  }

  /** Jittered, so that ticks do not fall in step with the job. */
  public long nextDelayNanos() {
    return (long) (intervalNanos() * ThreadLocalRandom.current().nextDouble(0.6, 1.4));
  }
}
