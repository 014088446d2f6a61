package io.sparkflame.model;

import java.util.Locale;

/** What a value measures. Times are whole microseconds; the others are bytes. */
public enum Metric {
  WALL,
  CPU,
  ALLOC,
  LOCK,
  MEMORY;

  public final String key = name().toLowerCase(Locale.ROOT);

  public boolean isBytes() {
    return this == ALLOC || this == MEMORY;
  }

  public static Metric named(String key) {
    return valueOf(key.toUpperCase(Locale.ROOT));
  }
}
