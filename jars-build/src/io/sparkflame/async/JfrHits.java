package io.sparkflame.async;

import io.sparkflame.async.JfrChunk.Value;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.sampling.Hit;
import io.sparkflame.sampling.LogCalls;
import io.sparkflame.sampling.Sample;
import io.sparkflame.sampling.StackWalker;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns one recording's chunks into hits. Its keys hold from chunk to chunk. */
final class JfrHits {
  private static final String EXECUTION = "jdk.ExecutionSample";
  private static final String IN_NEW_TLAB = "jdk.ObjectAllocationInNewTLAB";
  private static final String OUTSIDE_TLAB = "jdk.ObjectAllocationOutsideTLAB";
  private static final Set<String> EVENTS =
      new HashSet<>(
          Arrays.asList(
              EXECUTION, IN_NEW_TLAB, OUTSIDE_TLAB, "jdk.JavaMonitorEnter", "jdk.ThreadPark"));
  private static final Stack UNKNOWN = new Stack("[unknown]");

  private final long intervalNanos;
  private final FrameNames names;
  private final Map<Long, String> methods = new HashMap<>();
  private final Interner<Stack> shared = new Interner<>(5_000);

  JfrHits(long intervalNanos, FrameNames names) {
    this.intervalNanos = intervalNanos;
    this.names = names;
  }

  void read(byte[] chunk, List<Hit> hits, Coverage coverage) {
    Map<Long, Stack> stacks = new HashMap<>();
    Map<Long, Value> threads = new HashMap<>();
    new JfrChunk(chunk)
        .events(
            EVENTS,
            event -> {
              Stack stack =
                  stacks.computeIfAbsent(event.number("stackTrace"), key -> stackOf(event));
              coverage.add(Counter.STACKS_CUT, stack.frame(0).equals(Stack.TRUNCATED) ? 1 : 0);
              String field = event.typeName().equals(EXECUTION) ? "sampledThread" : "eventThread";
              hits.add(
                  hitOf(
                      event,
                      threads.computeIfAbsent(event.number(field), key -> event.follow(field)),
                      stack));
            });
  }

  private Hit hitOf(Value event, Value thread, Stack stack) {
    long time = event.number("startTime");
    String state = Sample.RUNNING;
    Metric metric = Metric.ALLOC;
    long amount;
    if (event.typeName().equals(EXECUTION)) {
      String seen = event.follow("state").text("name");
      metric = seen.equals("STATE_DEFAULT") ? Metric.CPU : Metric.WALL;
      amount = intervalNanos;
      if (seen.equals("STATE_SLEEPING")) {
        state = isAtMonitor(stack) ? Sample.BLOCKED : Sample.WAITING;
      }
    } else if (event.typeName().equals(IN_NEW_TLAB)) {
      amount = event.number("tlabSize");
    } else if (event.typeName().equals(OUTSIDE_TLAB)) {
      amount = event.number("allocationSize");
    } else {
      metric = Metric.LOCK;
      state = Sample.BLOCKED;
      amount = event.number("duration");
      time += amount;
    }
    boolean isJava = thread != null && !thread.text("javaName").isEmpty();
    String name = thread == null ? null : thread.text(isJava ? "javaName" : "osName");
    long id = isJava ? thread.number("javaThreadId") : Hit.NO_JAVA_THREAD;
    return new Hit(id, name, time, stack, state, metric, amount);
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
    }
    if (frames.length > StackWalker.MAX_DEPTH) {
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
    return owner.isEmpty() || descriptor.equals("()L;")
        ? names.normalise(name)
        : names.of(owner.replace('/', '.'), name);
  }

  private static String symbol(Value owner, String field) {
    Value symbol = owner.follow(field);
    return symbol == null ? "" : symbol.text("string");
  }
}
