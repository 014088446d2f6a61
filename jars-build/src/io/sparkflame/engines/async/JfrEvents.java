package io.sparkflame.engines.async;

import io.sparkflame.engines.async.JfrChunk.Value;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CodeOffsets;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.sampling.LogCalls;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns one recording's chunks into events. Its keys hold from chunk to chunk. */
final class JfrEvents {
  private static final String EXECUTION = "jdk.ExecutionSample";
  private static final String WALL_CLOCK = "profiler.WallClockSample";
  private static final String IN_NEW_TLAB = "jdk.ObjectAllocationInNewTLAB";
  private static final String OUTSIDE_TLAB = "jdk.ObjectAllocationOutsideTLAB";
  private static final Set<String> EVENTS =
      new HashSet<>(
          Arrays.asList(
              EXECUTION,
              WALL_CLOCK,
              IN_NEW_TLAB,
              OUTSIDE_TLAB,
              "jdk.JavaMonitorEnter",
              "jdk.ThreadPark"));
  private static final Stack UNKNOWN = new Stack("[unknown]");

  private static final int MAX_KNOWN_STACKS = 20_000;

  /** async-profiler ends a batch at a thousand. */
  private static final int MAX_BATCH = 10_000;

  private final long wallIntervalNanos;
  private final long cpuIntervalNanos;
  private final FrameNames names;
  private final Map<Long, String> methods = new HashMap<>();
  private final Map<Long, Stack> stacks = new HashMap<>();
  private final Interner<Stack> shared = new Interner<>(5_000);

  private final Interner<String> offsets = new Interner<>(5_000);

  /** By the kernel's thread id. */
  private final Map<Long, Long> lastWallSample = new HashMap<>();

  /** A thread as one chunk names it. */
  private static final class Sampled {
    final long id;
    final long kernelId;
    final String name;

    Sampled(Value thread) {
      boolean isJava = thread != null && !thread.text("javaName").isEmpty();
      name = thread == null ? "" : thread.text(isJava ? "javaName" : "osName");
      id = isJava ? thread.number("javaThreadId") : EngineEvent.NO_JAVA_THREAD;
      kernelId = thread == null ? 0 : thread.number("osThreadId");
    }

    EngineEvent event(long time, Stack stack, String state, Metric metric, long amount) {
      return new EngineEvent(id, kernelId, name, time, stack, state, metric, amount);
    }
  }

  JfrEvents(long wallIntervalNanos, long cpuIntervalNanos, FrameNames names) {
    this.wallIntervalNanos = wallIntervalNanos;
    this.cpuIntervalNanos = cpuIntervalNanos;
    this.names = names;
  }

  /** Returns how many signals the events took. */
  long read(byte[] chunk, List<EngineEvent> events) {
    if (stacks.size() > MAX_KNOWN_STACKS) {
      stacks.clear();
    }
    Map<Long, Sampled> threads = new HashMap<>();
    List<EngineEvent> wall = new ArrayList<>();
    long[] signals = {0};
    new JfrChunk(chunk)
        .events(
            EVENTS,
            record -> {
              String type = record.typeName();
              Stack stack =
                  stacks.computeIfAbsent(record.number("stackTrace"), key -> stackOf(record));
              String field =
                  type.equals(EXECUTION) || type.equals(WALL_CLOCK)
                      ? "sampledThread"
                      : "eventThread";
              Sampled thread =
                  threads.computeIfAbsent(
                      record.number(field), key -> new Sampled(record.follow(field)));
              if (type.equals(WALL_CLOCK)) {
                addWallSamples(record, thread, stack, wall);
              } else {
                events.add(eventOf(record, thread, stack));
              }
              signals[0] += type.equals(WALL_CLOCK) && record.number("samples") > 1 ? 0 : 1;
            });
    wall.sort(Comparator.comparingLong(event -> event.time));
    wall.forEach(event -> events.add(weighed(event)));
    return signals[0];
  }

  /** A thread that has not run since its last sample gets no signal; one record counts those. */
  private void addWallSamples(Value record, Sampled thread, Stack stack, List<EngineEvent> wall) {
    boolean sleeps = record.follow("state").text("name").equals("STATE_SLEEPING");
    String state = !sleeps ? Sample.RUNNING : isAtMonitor(stack) ? Sample.BLOCKED : Sample.WAITING;
    long samples = record.number("samples");
    if (samples > MAX_BATCH) {
      throw new IllegalStateException("a JFR event claims " + samples + " samples");
    }
    for (long index = 0; index < samples; index++) {
      long time =
          record.number("startTime") + record.number("timeSpan") * index / Math.max(1, samples - 1);
      wall.add(thread.event(time, stack, state, Metric.WALL, 0));
    }
  }

  /** Signals merge while a thread waits for a core or a disk, so one may stand for several. */
  private EngineEvent weighed(EngineEvent event) {
    Long previous = lastWallSample.put(event.kernelId, event.time);
    long gap = previous == null ? 0 : event.time - previous;
    return new EngineEvent(
        event.threadId,
        event.kernelId,
        event.thread,
        event.time,
        event.stack,
        event.state,
        Metric.WALL,
        gap > 1.5 * wallIntervalNanos ? gap : wallIntervalNanos);
  }

  private EngineEvent eventOf(Value record, Sampled thread, Stack stack) {
    long time = record.number("startTime");
    switch (record.typeName()) {
      case EXECUTION:
        return thread.event(time, stack, Sample.RUNNING, Metric.CPU, cpuIntervalNanos);
      case IN_NEW_TLAB:
        return thread.event(time, stack, Sample.RUNNING, Metric.ALLOC, record.number("tlabSize"));
      case OUTSIDE_TLAB:
        return thread.event(
            time, stack, Sample.RUNNING, Metric.ALLOC, record.number("allocationSize"));
      default:
        long duration = record.number("duration");
        return thread.event(time + duration, stack, Sample.BLOCKED, Metric.LOCK, duration);
    }
  }

  private static boolean isAtMonitor(Stack stack) {
    for (int depth = Math.max(0, stack.depth() - 10); depth < stack.depth(); depth++) {
      if (stack.frame(depth).startsWith("ObjectMonitor::enter")
          || stack.frame(depth).contains("monitorenter")) {
        return true;
      }
    }
    return false;
  }

  private Stack stackOf(Value event) {
    Value trace = event.follow("stackTrace");
    Object[] leafFirst = trace == null ? new Object[0] : trace.array("frames");
    if (leafFirst.length == 0) {
      return UNKNOWN;
    }
    String[] frames = new String[leafFirst.length];
    int last = frames.length - 1;
    for (int depth = 0; depth <= last; depth++) {
      Value frame = (Value) leafFirst[last - depth];
      frames[depth] = methods.computeIfAbsent(frame.number("method"), key -> nameOf(frame));
      if (frames[depth].startsWith(CodeOffsets.GENERATED)) {
        frames[depth] =
            offsets.intern(CodeOffsets.with(frames[depth], frame.number("bytecodeIndex")));
      }
    }
    if (frames.length >= Stack.MAX_DEPTH) {
      frames[0] = Stack.TRUNCATED;
    }
    return shared.intern(
        LogCalls.withLine(
            new Stack(frames),
            depth -> (int) ((Value) leafFirst[last - depth]).number("lineNumber")));
  }

  private String nameOf(Value frame) {
    Value method = frame.follow("method");
    if (method == null) {
      return UNKNOWN.frame(0);
    }
    String name = symbol(method, "name");
    String descriptor = symbol(method, "descriptor");
    Value type = method.follow("type");
    String owner = type == null ? "" : symbol(type, "name");
    // For native code the class is a library, and the descriptor a placeholder.
    if (descriptor.equals("(Lk;)L;")) {
      return name + "_[k]";
    }
    if (name.startsWith("/")) {
      return names.ofLibrary(name);
    }
    return owner.isEmpty() || descriptor.equals("()L;")
        ? names.normalise(name)
        : names.of(owner.replace('/', '.'), name);
  }

  private static String symbol(Value owner, String field) {
    Value symbol = owner.follow(field);
    return symbol == null ? "" : symbol.text("string");
  }
}
