package io.sparkflame.model;

import java.util.Arrays;

/** Immutable frames, root first. */
public final class Stack implements Comparable<Stack> {
  /** Stands for frames that were cut to keep within a bound. */
  public static final String TRUNCATED = "[truncated]";

  /** Holds time that was measured, but that no sample fell into. */
  public static final Stack UNSAMPLED = new Stack("[unsampled]");

  /** A deeper JVM stack loses its root. */
  public static final int MAX_DEPTH = 1024;

  private final String[] frames;
  private final int hash;
  private volatile long fingerprint;

  /** Takes ownership of the array. */
  public Stack(String... frames) {
    this.frames = frames;
    this.hash = Arrays.hashCode(frames);
  }

  public int depth() {
    return frames.length;
  }

  public String frame(int index) {
    return frames[index];
  }

  /** Whether the profiler's own code is running here. */
  public boolean isProfilers() {
    for (String frame : frames) {
      // One of async-profiler's signals can arrive while it handles the other.
      if (frame.startsWith("io.sparkflame.") || frame.endsWith("::signalHandler")) {
        return true;
      }
    }
    return false;
  }

  public Stack slice(int from, int to) {
    return new Stack(Arrays.copyOfRange(frames, from, to));
  }

  public Stack then(Stack callees) {
    String[] joined = Arrays.copyOf(frames, frames.length + callees.frames.length);
    System.arraycopy(callees.frames, 0, joined, frames.length, callees.frames.length);
    return new Stack(joined);
  }

  /** The same in every JVM, and long enough to stand for the stack: FNV-1a over its characters. */
  public long fingerprint() {
    if (fingerprint == 0) {
      long sum = 0xcbf29ce484222325L;
      for (String frame : frames) {
        for (int index = 0; index < frame.length(); index++) {
          sum = (sum ^ frame.charAt(index)) * 0x100000001b3L;
        }
        sum = (sum ^ 0x10000) * 0x100000001b3L;
      }
      fingerprint = sum;
    }
    return fingerprint;
  }

  /** How many frames, from the root, both stacks have in common. */
  public int sharedDepth(Stack other) {
    int limit = Math.min(frames.length, other.frames.length);
    int depth = 0;
    while (depth < limit && frames[depth].equals(other.frames[depth])) {
      depth++;
    }
    return depth;
  }

  @Override
  public int compareTo(Stack other) {
    int depth = sharedDepth(other);
    return depth == frames.length || depth == other.frames.length
        ? frames.length - other.frames.length
        : frames[depth].compareTo(other.frames[depth]);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public boolean equals(Object other) {
    return this == other
        || other instanceof Stack
            && hash == other.hashCode()
            && Arrays.equals(frames, ((Stack) other).frames);
  }
}
