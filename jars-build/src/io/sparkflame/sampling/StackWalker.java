package io.sparkflame.sampling;

import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Takes the stacks of chosen threads in one ThreadMXBean call. Not thread-safe. */
public final class StackWalker {
  public static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  public static final int MAX_DEPTH = 1024;

  /** Native methods in which a thread is RUNNABLE and yet only waits. */
  private static final Set<String> WAITS =
      new HashSet<>(
          Arrays.asList(
              "sun.nio.ch.EPoll.wait",
              "sun.nio.ch.EPollArrayWrapper.epollWait",
              "sun.nio.ch.KQueue.poll",
              "sun.nio.ch.KQueueArrayWrapper.kevent0",
              "sun.nio.ch.Net.poll",
              "sun.nio.ch.Net.accept",
              "sun.nio.ch.SocketDispatcher.read0",
              "java.net.SocketInputStream.socketRead0",
              "java.net.PlainSocketImpl.socketAccept",
              "java.lang.ProcessImpl.waitForProcessExit",
              "java.lang.UNIXProcess.waitForProcessExit",
              "java.lang.ref.Reference.waitForReferencePendingList",
              "io.netty.channel.epoll.Native.epollWait",
              "io.netty.channel.epoll.Native.epollWait0"));

  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getGarbageCollectorMXBeans();
  private final FrameNames names = new FrameNames();
  private final Interner<Stack> stacks = new Interner<>(10_000);

  private long pauseNanos;
  private long quickest = 1_000_000;
  private long stacksCut;

  /** A sample for each thread, null for one that has ended or runs no Java code. */
  public Sample[] walk(long[] threadIds) {
    long collectingBefore = collectingNanos();
    long[] clocksBefore = cpuNanos(threadIds);
    long before = System.nanoTime();
    ThreadInfo[] infos = THREADS.getThreadInfo(threadIds, MAX_DEPTH + 1);
    long took = System.nanoTime() - before;
    long[] clocks = cpuNanos(threadIds);
    // The threads would have stood still for a collection anyway.
    long stopped = took - (collectingNanos() - collectingBefore);
    long lost = 0;
    Sample[] samples = new Sample[infos.length];
    for (int index = 0; index < infos.length; index++) {
      ThreadInfo info = infos[index];
      if (info != null && info.getStackTrace().length > 0) {
        Stack stack = stackOf(info.getStackTrace());
        samples[index] = new Sample(info.getThreadName(), stateOf(info, stack), stack);
        samples[index].time = before;
        samples[index].clock = clocks[index];
        if (samples[index].isRunning()) {
          lost += Math.max(0, stopped - (clocks[index] - clocksBefore[index]));
        }
      }
    }
    // On a busy machine, most of a slow call is spent waiting for a core while the job runs on.
    quickest = Math.min(took, quickest + quickest / 8);
    pauseNanos = Math.max(lost, quickest);
    return samples;
  }

  /** What the last walk cost others: the time that its threads lost, or the JVM's own work. */
  public long pauseNanos() {
    return pauseNanos;
  }

  private long collectingNanos() {
    long millis = 0;
    for (GarbageCollectorMXBean collector : collectors) {
      millis += collector.getCollectionTime();
    }
    return millis * 1_000_000;
  }

  public long takeStacksCut() {
    long cut = stacksCut;
    stacksCut = 0;
    return cut;
  }

  /** The thread's CPU clock; zero once it has ended, or where the JVM has no such clock. */
  public static long cpuNanos(long threadId) {
    return THREADS.isThreadCpuTimeSupported() ? Math.max(0, THREADS.getThreadCpuTime(threadId)) : 0;
  }

  private static long[] cpuNanos(long[] threadIds) {
    long[] clocks = new long[threadIds.length];
    for (int index = 0; index < clocks.length; index++) {
      clocks[index] = cpuNanos(threadIds[index]);
    }
    return clocks;
  }

  public static long ownCpuNanos() {
    return cpuNanos(Thread.currentThread().getId());
  }

  private Stack stackOf(StackTraceElement[] trace) {
    String[] frames = new String[trace.length];
    for (int index = 0; index < trace.length; index++) {
      StackTraceElement element = trace[trace.length - 1 - index];
      frames[index] = names.of(element.getClassName(), element.getMethodName());
    }
    if (trace.length > MAX_DEPTH) {
      frames[0] = Stack.TRUNCATED;
      stacksCut++;
    }
    return stacks.intern(
        LogCalls.withLine(
            new Stack(frames), depth -> trace[trace.length - 1 - depth].getLineNumber()));
  }

  private static String stateOf(ThreadInfo info, Stack stack) {
    if (info.getThreadState() == Thread.State.BLOCKED) {
      return Sample.BLOCKED;
    }
    boolean runnable = info.getThreadState() == Thread.State.RUNNABLE;
    return runnable && !WAITS.contains(stack.frame(stack.depth() - 1))
        ? Sample.RUNNING
        : Sample.WAITING;
  }
}
