package io.sparkflame.engines.jmx;

import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.sampling.LogCalls;
import io.sparkflame.sampling.Sample;
import io.sparkflame.util.Threads;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes the stacks of chosen threads at a safepoint. Not thread-safe. */
public final class StackWalker {
  /** From JDK 21, Thread.getStackTrace stops only its own thread, and not the whole JVM. */
  private static final boolean STOPS_ONE_THREAD =
      Double.parseDouble(System.getProperty("java.specification.version")) >= 21
          && System.getProperty("java.vm.name").matches(".*(OpenJDK|HotSpot).*");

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
    return STOPS_ONE_THREAD ? walkInTurn(threadIds) : walkAtOnce(threadIds);
  }

  private Sample[] walkInTurn(long[] threadIds) {
    Map<Long, Thread> threads = new HashMap<>();
    Threads.all().forEach(thread -> threads.put(thread.getId(), thread));
    Sample[] samples = new Sample[threadIds.length];
    for (int index = 0; index < samples.length; index++) {
      Thread thread = threads.get(threadIds[index]);
      if (thread != null) {
        long before = System.nanoTime();
        StackTraceElement[] trace = thread.getStackTrace();
        noteDuration(System.nanoTime() - before);
        samples[index] =
            sampleOf(
                thread.getName(),
                thread.getState(),
                trace,
                before,
                CpuClocks.nanos(threadIds[index]));
      }
    }
    // A thread stands still for about as long as the quickest call; slower ones waited for a core.
    pauseNanos = quickest * samples.length;
    return samples;
  }

  private void noteDuration(long nanos) {
    quickest = Math.min(nanos, quickest + quickest / 8);
  }

  private Sample sampleOf(
      String thread, Thread.State state, StackTraceElement[] trace, long time, long clock) {
    if (trace.length == 0) {
      return null;
    }
    Stack stack = stackOf(trace);
    Sample sample = new Sample(thread, stateOf(state, stack), stack);
    sample.time = time;
    sample.clock = clock;
    return stack.isProfilers() ? null : sample;
  }

  private Sample[] walkAtOnce(long[] threadIds) {
    long collectingBefore = collectingNanos();
    long[] clocksBefore = cpuNanos(threadIds);
    long before = System.nanoTime();
    ThreadInfo[] infos = CpuClocks.THREADS.getThreadInfo(threadIds, Stack.MAX_DEPTH);
    long took = System.nanoTime() - before;
    long[] clocks = cpuNanos(threadIds);
    // The threads would have stood still for a collection anyway.
    long stopped = took - (collectingNanos() - collectingBefore);
    long lost = 0;
    Sample[] samples = new Sample[infos.length];
    for (int index = 0; index < infos.length; index++) {
      ThreadInfo info = infos[index];
      if (info != null) {
        samples[index] =
            sampleOf(
                info.getThreadName(),
                info.getThreadState(),
                info.getStackTrace(),
                before,
                clocks[index]);
        if (samples[index] != null && samples[index].isRunning()) {
          lost += Math.max(0, stopped - (clocks[index] - clocksBefore[index]));
        }
      }
    }
    // On a busy machine, most of a slow call is spent waiting for a core while the job runs on.
    noteDuration(took);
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

  private static long[] cpuNanos(long[] threadIds) {
    long[] clocks = new long[threadIds.length];
    for (int index = 0; index < clocks.length; index++) {
      clocks[index] = CpuClocks.nanos(threadIds[index]);
    }
    return clocks;
  }

  private Stack stackOf(StackTraceElement[] trace) {
    String[] frames = new String[trace.length];
    for (int index = 0; index < trace.length; index++) {
      StackTraceElement element = trace[trace.length - 1 - index];
      frames[index] = names.of(element.getClassName(), element.getMethodName());
    }
    if (trace.length >= Stack.MAX_DEPTH) {
      frames[0] = Stack.TRUNCATED;
      stacksCut++;
    }
    return stacks.intern(
        LogCalls.withLine(
            new Stack(frames), depth -> trace[trace.length - 1 - depth].getLineNumber()));
  }

  private static String stateOf(Thread.State state, Stack stack) {
    if (state == Thread.State.BLOCKED) {
      return Sample.BLOCKED;
    }
    boolean runnable = state == Thread.State.RUNNABLE;
    return runnable && !WAITS.contains(stack.frame(stack.depth() - 1))
        ? Sample.RUNNING
        : Sample.WAITING;
  }
}
