package io.sparkflame.model;

import java.util.HashMap;
import java.util.Map;

/** Shares equal values to save memory. It forgets them all when full, and so stays bounded. */
public final class Interner<T> {
  private final Map<T, T> known = new HashMap<>();
  private final int capacity;

  public Interner(int capacity) {
    this.capacity = capacity;
  }

  public T intern(T value) {
    if (known.size() >= capacity) {
      known.clear();
    }
    T shared = known.putIfAbsent(value, value);
    return shared == null ? value : shared;
  }
}
