package io.sparkflame.engines.async;

import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.KernelThreads;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures what one run of async-profiler costs outside Java's threads. */
final class SignalCost {
  /** An estimate of the kernel's part of a signal, which no clock in the process shows. */
  private static final long DELIVERY_NANOS = 10_000;

  private static final int THREADS_TO_ASK = 4;

  private static final Pattern WALK_TIME = Pattern.compile("(?m)^stackwalk_ns_total (\\d+)");

  private final List<String> timerThreads = KernelThreads.ids();
  private long timersNanos;
  private long elapsedInWalks;
  private long elapsedCounted;
  private long walkNanos;
  private long taken;
  private long signals;

  /** Takes the threads from before the start. Its own have the name of the one that started it. */
  SignalCost(List<String> earlierThreads) {
    String own = KernelThreads.name(KernelThreads.SELF);
    timerThreads.removeIf(id -> earlierThreads.contains(id) || !KernelThreads.name(id).equals(own));
  }

  void read(AsyncLibrary library) throws ReflectiveOperationException {
    Matcher metric = WALK_TIME.matcher(library.execute("metrics,loglevel=none"));
    elapsedInWalks = metric.find() ? Long.parseLong(metric.group(1)) : elapsedInWalks;
    timersNanos =
        Math.max(timersNanos, timerThreads.stream().mapToLong(KernelThreads::cpuNanos).sum());
  }

  /** Takes the events since the last call, and the number of signals behind them. */
  void count(List<EngineEvent> events, long newSignals) {
    signals += newSignals;
    walkNanos += (long) ((elapsedInWalks - elapsedCounted) * runningShare(events));
    elapsedCounted = elapsedInWalks;
  }

  /** The walks are timed by the wall clock, which runs on while a thread waits for a core. */
  private static double runningShare(List<EngineEvent> events) {
    long[] sums = new long[2];
    events.stream()
        .map(event -> event.kernelId)
        .distinct()
        .limit(THREADS_TO_ASK)
        .map(id -> KernelThreads.schedulerTimes(id.toString()))
        .forEach(times -> Arrays.setAll(sums, index -> sums[index] + times[index]));
    return sums[0] == 0 ? 1 : (double) sums[0] / (sums[0] + sums[1]);
  }

  long signals() {
    return signals;
  }

  /** What the sampled threads lose to one signal. */
  long nanosPerSignal() {
    return DELIVERY_NANOS + walkNanos / Math.max(1, signals);
  }

  /** The cost since the last call. */
  long takeNanos() {
    long before = taken;
    taken = walkNanos + timersNanos + signals * DELIVERY_NANOS;
    return taken - before;
  }
}
