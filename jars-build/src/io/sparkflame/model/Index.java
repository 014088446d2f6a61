package io.sparkflame.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers values in the order in which they first appear. */
public final class Index<T> {
  public final List<T> values = new ArrayList<>();

  private final Map<T, Integer> numbers = new HashMap<>();

  public int of(T value) {
    Integer number = numbers.get(value);
    if (number == null) {
      number = values.size();
      numbers.put(value, number);
      values.add(value);
    }
    return number;
  }

  public boolean contains(T value) {
    return numbers.containsKey(value);
  }

  public int size() {
    return values.size();
  }
}
