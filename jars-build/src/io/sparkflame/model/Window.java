package io.sparkflame.model;

/** A span of time in milliseconds since the epoch; its end is not part of it. */
public final class Window implements Comparable<Window> {
  public final long start;
  public final long end;

  public Window(long start, long end) {
    this.start = start;
    this.end = end;
  }

  /** The window of that length, aligned to the epoch, that holds the moment. */
  public static Window around(long millis, long length) {
    long start = millis - millis % length;
    return new Window(start, start + length);
  }

  public long length() {
    return end - start;
  }

  @Override
  public int compareTo(Window other) {
    return start != other.start ? Long.compare(start, other.start) : Long.compare(end, other.end);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(start * 31 + end);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Window && compareTo((Window) other) == 0;
  }
}
