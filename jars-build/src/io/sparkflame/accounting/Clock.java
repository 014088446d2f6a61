package io.sparkflame.accounting;

import io.sparkflame.sampling.CpuClocks;

/** All that the accounting knows of time, so that tests can set it. */
public interface Clock {
  Clock REAL =
      new Clock() {
        @Override
        public long nanoTime() {
          return System.nanoTime();
        }

        @Override
        public long cpuNanos(long threadId) {
          return CpuClocks.nanos(threadId);
        }
      };

  long nanoTime();

  long cpuNanos(long threadId);
}
