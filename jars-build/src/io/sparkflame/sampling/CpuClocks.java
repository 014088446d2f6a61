package io.sparkflame.sampling;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** How much CPU time this JVM's threads have used. */
public final class CpuClocks {
  public static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private CpuClocks() {}

  /** Zero once the thread has ended, or where the JVM has no such clock. */
  public static long nanos(long threadId) {
    return THREADS.isThreadCpuTimeSupported() ? Math.max(0, THREADS.getThreadCpuTime(threadId)) : 0;
  }

  public static long ownNanos() {
    return nanos(Thread.currentThread().getId());
  }
}
