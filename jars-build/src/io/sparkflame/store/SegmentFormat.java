package io.sparkflame.store;

import io.sparkflame.model.Index;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Window;
import io.sparkflame.util.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.zip.GZIPOutputStream;

/** Turns a segment into the records of docs/format.md. */
public final class SegmentFormat {
  public static final int VERSION = 1;

  private SegmentFormat() {}

  public static byte[] encode(Segment segment, WriterInfo writer) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new FastGzip(bytes)) {
      for (Object record : records(segment, writer)) {
        out.write(Json.write(record).getBytes(StandardCharsets.UTF_8));
        out.write('\n');
      }
    }
    return bytes.toByteArray();
  }

  public static List<Object> records(Segment segment, WriterInfo writer) {
    Index<Stack> stacks = new Index<>();
    Set<Stack> distinct = new HashSet<>();
    segment.rows.forEach(row -> distinct.add(row.stack));
    new TreeSet<>(distinct).forEach(stacks::of);
    Index<Window> windows = new Index<>();
    Index<Labels> labels = new Index<>();
    Map<String, Object> values = new LinkedHashMap<>();
    for (Metric metric : writer.metrics()) {
      values.put(metric.key, column(segment.rows, row -> row.get(metric)));
    }
    Map<String, Object> samples = Json.object("kind", "samples");
    samples.put("window", column(segment.rows, row -> windows.of(row.window)));
    samples.put("labels", column(segment.rows, row -> labels.of(row.labels)));
    samples.put("stack", column(segment.rows, row -> stacks.of(row.stack)));
    samples.put("line", column(segment.rows, row -> row.line));
    samples.put("count", column(segment.rows, row -> row.count));
    samples.put("values", values);

    List<Object> records = new ArrayList<>();
    records.add(header(segment, writer));
    records.add(stackRecord(stacks.values));
    records.add(labelRecord(labels.values));
    Map<String, Object> windowRecord = Json.object("kind", "windows");
    windowRecord.put("start", column(windows.values, window -> window.start * 1000));
    windowRecord.put("end", column(windows.values, window -> window.end * 1000));
    records.add(windowRecord);
    records.add(samples);
    records.addAll(segment.workload.records());
    if (!segment.memory.points.isEmpty()) {
      records.add(segment.memory.record());
    }
    Map<String, Object> coverage = Json.object("kind", "coverage");
    coverage.putAll(segment.coverage.toJson());
    records.add(coverage);
    return records;
  }

  private static Map<String, Object> header(Segment segment, WriterInfo writer) {
    Map<String, Object> header = Json.object("kind", "sparkflame", "format", VERSION);
    header.put("application", writer.application);
    header.put("name", writer.name);
    header.put("writer", writer.id);
    header.put("sequence", new long[] {segment.first, segment.last});
    header.put("final", segment.coverage.finished);
    header.put("window", writer.settings.windowMillis * 1000);
    header.put("zone", TimeZone.getDefault().getID());
    return header;
  }

  private static Map<String, Object> stackRecord(List<Stack> sorted) {
    Index<String> frames = new Index<>();
    List<long[]> encoded = new ArrayList<>();
    Stack previous = new Stack();
    for (Stack stack : sorted) {
      int shared = stack.sharedDepth(previous);
      long[] entry = new long[1 + stack.depth() - shared];
      entry[0] = shared;
      for (int depth = shared; depth < stack.depth(); depth++) {
        entry[1 + depth - shared] = frames.of(stack.frame(depth));
      }
      encoded.add(entry);
      previous = stack;
    }
    return Json.object("kind", "stacks", "frames", frames.values, "stacks", encoded);
  }

  private static Map<String, Object> labelRecord(List<Labels> labelSets) {
    Map<String, Object> columns = new LinkedHashMap<>();
    for (Label label : Label.values()) {
      List<Object> column = new ArrayList<>();
      for (Labels labels : labelSets) {
        String value = labels.get(label);
        column.add(label.numeric && value != null ? (Object) Long.valueOf(value) : value);
      }
      if (column.stream().anyMatch(value -> value != null)) {
        columns.put(label.key, column);
      }
    }
    return Json.object("kind", "labels", "size", labelSets.size(), "columns", columns);
  }

  private static <T> long[] column(List<T> items, ToLongFunction<T> value) {
    long[] column = new long[items.size()];
    for (int index = 0; index < column.length; index++) {
      column[index] = value.applyAsLong(items.get(index));
    }
    return column;
  }

  /** Columns of digits compress hardly better at the default level, and far more slowly. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out, 1 << 16);
      def.setLevel(2);
    }
  }
}
