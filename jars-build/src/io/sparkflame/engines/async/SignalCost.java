package io.sparkflame.engines.async;

import io.sparkflame.sampling.KernelThreads;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures what one run of async-profiler costs outside Java's threads. */
final class SignalCost {
  /** An estimate of the kernel's part of a signal, which no clock in the process shows. */
  private static final long DELIVERY_NANOS = 10_000;

  private static final Pattern WALK_TIME = Pattern.compile("(?m)^stackwalk_ns_total (\\d+)");

  private final List<String> timerThreads = KernelThreads.ids();
  private long timersNanos;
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
    walkNanos = metric.find() ? Long.parseLong(metric.group(1)) : walkNanos;
    timersNanos =
        Math.max(timersNanos, timerThreads.stream().mapToLong(KernelThreads::cpuNanos).sum());
  }

  void countSignals(long count) {
    signals += count;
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
