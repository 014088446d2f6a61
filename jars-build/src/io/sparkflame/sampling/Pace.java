package io.sparkflame.sampling;

import java.util.concurrent.ThreadLocalRandom;

/** Chooses the time between ticks so that their cost stays within a share of the time observed. */
public final class Pace {
  private static final double SMOOTHING = 0.2;

  /** One tick that met a garbage collection must not silence the sampler. */
  private static final double OUTLIER_FACTOR = 2;

  private final long shortestNanos;
  private final double share;

  private double costPerThread;

  public Pace(long shortestNanos, double share) {
    this.shortestNanos = shortestNanos;
    this.share = share;
    this.costPerThread = shortestNanos * share;
  }

  /** Notes what a tick cost, and among how many working threads that cost is spread. */
  public void record(long costNanos, int threads) {
    record(costNanos, threads, true);
  }

  /** Where no collection explains a slow tick, the job has paid for it, and it counts for more. */
  public void record(long costNanos, int threads, boolean mayHaveMetCollection) {
    double most = costPerThread * (mayHaveMetCollection ? OUTLIER_FACTOR : 3 * OUTLIER_FACTOR);
    double cost = Math.min((double) costNanos / threads, most);
    costPerThread = Math.max(1000, costPerThread + SMOOTHING * (cost - costPerThread));
  }

  public long intervalNanos() {
    return Math.max(shortestNanos, (long) (costPerThread / share));
  }

  /** Jittered, so that ticks do not fall in step with the job. */
  public long nextDelayNanos() {
    return (long) (intervalNanos() * ThreadLocalRandom.current().nextDouble(0.6, 1.4));
  }
}
