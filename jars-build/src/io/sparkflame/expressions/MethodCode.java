package io.sparkflame.expressions;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The line of each instruction of one generated method, and what it calls. */
public final class MethodCode {
  /** As in a frame: its class within the generated one, a dot, and its name. */
  public final String name;

  private final int length;
  private final TreeMap<Integer, Integer> lines = new TreeMap<>();
  private final Map<Integer, String> calls = new HashMap<>();

  public MethodCode(String name, int length) {
    this.name = name;
    this.length = length;
  }

  /** The line holds until the next offset that has one. */
  public void lineFrom(int offset, int line) {
    lines.put(offset, line);
  }

  public void addCall(int offset, String method) {
    calls.put(offset, method.intern());
  }

  /** Where it may have been. The offset is negative, and the callee null, if unknown. */
  List<Place> places(int offset, String callee, Place[] byLine) {
    List<Place> found = new ArrayList<>();
    if (offset < 0) {
      calls.forEach(
          (at, method) -> {
            if (method.equals(callee)) {
              found.add(placeAt(at, byLine));
            }
          });
    } else if (callee == null ? offset < length : callee.equals(calls.get(offset))) {
      found.add(placeAt(offset, byLine));
    }
    return found;
  }

  private Place placeAt(int offset, Place[] byLine) {
    Map.Entry<Integer, Integer> line = lines.floorEntry(offset);
    return line == null || line.getValue() >= byLine.length
        ? Place.UNKNOWN
        : byLine[line.getValue()];
  }
}
