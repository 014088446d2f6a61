package io.sparkflame.sampling;

/**
 * Charges a thread's CPU clock to its samples. CPU that was used before a wait belongs to the code
 * that ran, not to the wait, so it is held back for the next sample that finds the thread running.
 */
public final class CpuMeter {
  private long charged;

  public CpuMeter(long clockNanos) {
    charged = clockNanos;
  }

  public long owed(long clockNanos) {
    return Math.max(0, clockNanos - charged);
  }

  public long take(long clockNanos) {
    long owed = owed(clockNanos);
    charged += owed;
    return owed;
  }

  /** Leaves out time that is accounted for elsewhere. */
  public void skip(long nanos) {
    charged += nanos;
  }

  public void charge(Sample sample) {
    if (sample.isRunning()) {
      sample.cpu = take(sample.clock);
    }
  }
}
