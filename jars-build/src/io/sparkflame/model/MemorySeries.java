package io.sparkflame.model;

import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The memory of executors and the driver over time; see docs/format.md. Not thread-safe. */
public final class MemorySeries {
  public static final String KIND = "memory";
  public static final int POINT_BYTES = 150;

  /** All but the last are bytes. */
  public enum Figure {
    HEAP,
    LIVE,
    HEAP_LIMIT,
    JVM,
    NATIVE,
    PYTHON,
    WORKER,
    TOTAL,
    USED,
    LIMIT,
    ENFORCED;

    public final String key = name().toLowerCase(Locale.ROOT);
  }

  /** The highest figures of one process in a span of time. Immutable. */
  public static final class Point {
    public final String role;
    public final String executor;
    public final Window span;
    private final long[] figures;

    /** Takes ownership of the array, which is indexed by the figures' ordinals. */
    public Point(String role, String executor, Window span, long[] figures) {
      this.role = role;
      this.executor = executor;
      this.span = span;
      this.figures = figures;
    }

    public long get(Figure figure) {
      return figures[figure.ordinal()];
    }

    public Point join(Point other) {
      long[] highest = new long[figures.length];
      Arrays.setAll(highest, index -> Math.max(figures[index], other.figures[index]));
      Window both =
          new Window(Math.min(span.start, other.span.start), Math.max(span.end, other.span.end));
      return new Point(role, executor, both, highest);
    }
  }

  public final List<Point> points = new ArrayList<>(0);

  /** Past the limit, joins neighbours until half the room is free. Peaks stay as they are. */
  public void shrink(int maxPoints, Coverage coverage) {
    if (points.size() <= maxPoints) {
      return;
    }
    long first = points.stream().mapToLong(point -> point.span.start).min().getAsLong();
    long extent = points.stream().mapToLong(point -> point.span.start).max().getAsLong() - first;
    for (long width = 1 + extent / maxPoints; points.size() > maxPoints / 2; width *= 2) {
      Map<List<Object>, Point> joined = new LinkedHashMap<>();
      for (Point point : points) {
        long place = (point.span.start - first) / width;
        joined.merge(Arrays.asList(point.role, point.executor, place), point, Point::join);
      }
      points.clear();
      points.addAll(joined.values());
      if (width > extent) {
        break;
      }
    }
    if (points.size() > maxPoints) {
      points.sort(
          Comparator.comparing((Point point) -> !point.role.equals("driver"))
              .thenComparingLong(point -> -point.get(Figure.TOTAL)));
      points.subList(maxPoints, points.size()).clear();
      coverage.note(
          "to stay within its bounds, the smallest executors lost their memory over time");
    }
  }

  public Map<String, Object> record() {
    Map<String, Object> record = Json.object("kind", KIND);
    record.put("role", points.stream().map(point -> point.role).collect(Collectors.toList()));
    record.put(
        "executor", points.stream().map(point -> point.executor).collect(Collectors.toList()));
    record.put("start", points.stream().mapToLong(point -> point.span.start * 1000).toArray());
    record.put("end", points.stream().mapToLong(point -> point.span.end * 1000).toArray());
    for (Figure figure : Figure.values()) {
      record.put(figure.key, points.stream().mapToLong(point -> point.get(figure)).toArray());
    }
    return record;
  }
}
