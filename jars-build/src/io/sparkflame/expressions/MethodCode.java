package io.sparkflame.expressions;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Whose each instruction of one generated method is, and what it calls. */
public final class MethodCode {
  /** As in a frame: its class within the generated one, a dot, and its name. */
  public final String name;

  private final int length;
  private final TreeMap<Integer, Place> places = new TreeMap<>();
  private final Map<Integer, String> calls = new HashMap<>();

  public MethodCode(String name, int length) {
    this.name = name;
    this.length = length;
  }

  /** The place holds until the next offset that has one. */
  public void placeFrom(int offset, Place place) {
    Map.Entry<Integer, Place> before = places.floorEntry(offset);
    if (before == null || before.getValue() != place) {
      places.put(offset, place);
    }
  }

  public void addCall(int offset, String method) {
    calls.put(offset, method.intern());
  }

  /** Where it may have been. The offset is negative, and the callee null, if unknown. */
  List<Place> places(int offset, String callee) {
    List<Place> found = new ArrayList<>();
    if (offset < 0) {
      calls.forEach(
          (at, method) -> {
            if (method.equals(callee)) {
              found.add(placeAt(at));
            }
          });
    } else if (callee == null ? offset < length : callee.equals(calls.get(offset))) {
      found.add(placeAt(offset));
    }
    return found;
  }

  private Place placeAt(int offset) {
    Map.Entry<Integer, Place> entry = places.floorEntry(offset);
    return entry == null ? Place.UNKNOWN : entry.getValue();
  }
}
