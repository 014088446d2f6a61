package io.sparkflame.wire;

import io.sparkflame.model.Interner;
import io.sparkflame.model.MemorySeries.Figure;
import io.sparkflame.model.MemorySeries.Point;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.model.WorkloadRecords.Entry;
import io.sparkflame.model.WorkloadRecords.Kind;
import java.util.Arrays;

/** The part of a message that holds an executor's memory over time, and its Python workers. */
final class MemoryNews {
  private MemoryNews() {}

  static void write(Output out, Table table) {
    out.number(table.memory.points.size());
    for (Point point : table.memory.points) {
      out.text(point.role);
      out.text(point.executor);
      out.number(point.span.start);
      out.number(point.span.length());
      for (Figure figure : Figure.values()) {
        out.number(point.get(figure));
      }
    }
    out.number(table.workload.entries().size());
    for (Entry entry : table.workload.entries()) {
      out.number(entry.kind.ordinal());
      out.number(entry.id);
      out.text(entry.json);
      out.number(entry.weight);
    }
  }

  static void read(Input in, Interner<String> texts, Table table) {
    for (int left = in.count(); left > 0; left--) {
      String role = texts.intern(in.text());
      String executor = texts.intern(in.text());
      long start = in.number();
      Window span = new Window(start, start + in.number());
      long[] figures = new long[Figure.values().length];
      Arrays.setAll(figures, index -> in.number());
      table.memory.points.add(new Point(role, executor, span, figures));
    }
    for (int left = in.count(); left > 0; left--) {
      table.workload.put(new Entry(Kind.values()[in.count()], in.number(), in.text(), in.number()));
    }
  }
}
