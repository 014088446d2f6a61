package io.sparkflame.sampling;

import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Stack;

/**
 * A thread's stack at one moment. Its weights, in nanoseconds, are estimates until they are scaled.
 */
public final class Sample {
  public static final String RUNNING = "running";
  public static final String WAITING = "waiting";
  public static final String BLOCKED = "blocked";

  /** Follows a source that worker/set_up.py has found to do the same in every call. */
  private static final String SET_UP = " set-up";

  public final String state;
  public final Stack stack;

  public String thread;
  public int line;

  /** Of Python: the innermost line of the user's code, such as etl.py:9; else null. */
  public String source;

  /** Of running Python: native or interpreter; null where that is not known. */
  public String code;

  /** Of Python: the bytes by which the process grew. */
  public double memory;

  public double wall;
  public double cpu;
  public double count = 1;

  /** It is of running code that a wall clock and a CPU clock both sample, so it tells of both. */
  public boolean isOfBothClocks;

  /** When it was taken, by {@link System#nanoTime}. */
  public long time;

  /** Its thread's CPU clock at that time. */
  public long clock;

  public Sample(String thread, String state, Stack stack) {
    this.thread = thread;
    this.state = state;
    this.stack = stack;
  }

  public boolean isRunning() {
    return RUNNING.equals(state);
  }

  public Labels label(Labels given) {
    Labels labels = code == null ? given : given.with(Label.CODE, code);
    if (source != null && source.endsWith(SET_UP)) {
      String line = source.substring(0, source.length() - SET_UP.length());
      return labels.with(Label.SOURCE, line).with(Label.PHASE, SET_UP.trim());
    }
    return source == null ? labels : labels.with(Label.SOURCE, source);
  }

  /** The same sample with another stack, and no weight yet. */
  public Sample withStack(Stack other) {
    Sample copy = new Sample(thread, state, other);
    copy.line = line;
    copy.source = source;
    copy.code = code;
    copy.time = time;
    copy.count = 0;
    return copy;
  }
}
