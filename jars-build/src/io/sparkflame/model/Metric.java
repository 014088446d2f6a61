package io.sparkflame.model;

import java.util.Locale;

/** What a value measures. Times are whole microseconds; allocations are bytes. */
public enum Metric {
  WALL,
  CPU,
  ALLOC,
  LOCK;

  public final String key = name().toLowerCase(Locale.ROOT);

  public static Metric named(String key) {
    return valueOf(key.toUpperCase(Locale.ROOT));
  }
}
