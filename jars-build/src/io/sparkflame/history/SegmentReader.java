package io.sparkflame.history;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.MemorySeries;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.store.Archive;
import io.sparkflame.store.SegmentFormat;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.util.Json;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Reads the records of docs/format.md. One of another shape raises a runtime exception. */
final class SegmentReader {
  /** Python's frames and operators' come on top of the JVM's. */
  private static final int MAX_DEPTH = 4 * Stack.MAX_DEPTH;

  private static final int ROW_BYTES = 120;
  private static final int LABELS_BYTES = 160;

  private final Map<Object, Map<?, ?>> records = new HashMap<>();
  private final BoundedJson json;
  private final Texts texts;

  SegmentReader(InputStream bytes, Texts texts) throws IOException {
    this.texts = texts;
    try {
      json = new BoundedJson(new GZIPInputStream(bytes, 1 << 16), 3 * Archive.defaultBytes());
      for (Map<?, ?> record = json.next(); record != null; record = json.next()) {
        records.put(record.get("kind"), record);
      }
    } catch (ZipException | EOFException cut) {
      throw new BoundedJson.Damaged();
    }
  }

  /** Takes the id that the segment must have. */
  WriterInfo writer(String id) throws BoundedJson.Damaged {
    Map<?, ?> header = records.get("sparkflame");
    if (number(header.get("format")) > SegmentFormat.VERSION || !id.equals(header.get("writer"))) {
      throw new BoundedJson.Damaged();
    }
    List<String> metrics = new ArrayList<>();
    values().keySet().forEach(metric -> metrics.add(metric.key));
    Map<String, String> given = new HashMap<>();
    given.put("metrics", String.join(",", metrics));
    given.put("window", number(header.get("window")) / 1000 + "ms");
    return WriterInfo.stored(
        (String) header.get("application"),
        (String) header.get("name"),
        id,
        new Settings(given, ""));
  }

  Table table() throws BoundedJson.Damaged {
    List<Stack> stacks = stacks();
    List<Labels> labels = labels();
    List<Window> windows = new ArrayList<>();
    for (int index = 0; index < list("windows", "start").size(); index++) {
      windows.add(
          new Window(at("windows", "start", index) / 1000, at("windows", "end", index) / 1000));
    }
    Table table = new Table();
    Map<Metric, List<?>> values = values();
    for (int index = 0; index < list("samples", "stack").size(); index++) {
      json.take(ROW_BYTES);
      Row row =
          table.at(
              windows.get((int) at("samples", "window", index)),
              labels.get((int) at("samples", "labels", index)),
              stacks.get((int) at("samples", "stack", index)),
              (int) at("samples", "line", index));
      row.count += at("samples", "count", index);
      for (Map.Entry<Metric, List<?>> column : values.entrySet()) {
        row.add(column.getKey(), number(column.getValue().get(index)));
      }
    }
    addWorkload(table.workload);
    addMemory(table.memory);
    addCoverage(table.coverage);
    return table;
  }

  private Map<Metric, List<?>> values() {
    Map<Metric, List<?>> values = new HashMap<>();
    for (Metric metric : Metric.values()) {
      values.compute(metric, (key, none) -> (List<?>) map("samples", "values").get(key.key));
    }
    return values;
  }

  private List<Stack> stacks() throws BoundedJson.Damaged {
    String[] names = list("stacks", "frames").stream().map(texts::of).toArray(String[]::new);
    List<Stack> stacks = new ArrayList<>();
    String[] frames = {};
    for (Object each : list("stacks", "stacks")) {
      List<?> entry = (List<?>) each;
      int shared = (int) number(entry.get(0));
      if (shared < 0
          || shared > frames.length
          || shared + entry.size() < 2
          || shared + entry.size() > MAX_DEPTH) {
        throw new BoundedJson.Damaged();
      }
      json.take(4L * (shared + entry.size()));
      frames = Arrays.copyOf(frames, shared + entry.size() - 1);
      for (int index = 1; index < entry.size(); index++) {
        frames[shared + index - 1] = names[(int) number(entry.get(index))];
      }
      stacks.add(new Stack(frames));
    }
    return stacks;
  }

  private List<Labels> labels() throws BoundedJson.Damaged {
    List<Labels> sets = new ArrayList<>();
    for (int index = 0; index < number(records.get("labels").get("size")); index++) {
      json.take(LABELS_BYTES);
      String[] values = new String[Label.values().length];
      for (Label label : Label.values()) {
        List<?> column = (List<?>) map("labels", "columns").get(label.key);
        Object value = column == null ? null : column.get(index);
        if (value != null) {
          values[label.ordinal()] = label.numeric ? "" + number(value) : texts.of(value);
        }
      }
      sets.add(new Labels(values));
    }
    return sets;
  }

  private void addWorkload(WorkloadRecords workload) {
    for (WorkloadRecords.Kind kind : WorkloadRecords.Kind.values()) {
      for (Object each : list(kind.key, "entries")) {
        Map<String, Object> entry = Json.object();
        ((Map<?, ?>) each).forEach((key, value) -> entry.put((String) key, value));
        long length = number(entry.get("end")) - number(entry.get("start"));
        workload.put(kind, number(entry.get("id")), length, entry);
      }
    }
  }

  private void addMemory(MemorySeries memory) throws BoundedJson.Damaged {
    String kind = MemorySeries.KIND;
    for (int index = 0; index < list(kind, "start").size(); index++) {
      json.take(MemorySeries.POINT_BYTES);
      int row = index;
      memory.points.add(
          new MemorySeries.Point(
              texts.of(list(kind, "role").get(row)),
              texts.of(list(kind, "executor").get(row)),
              new Window(at(kind, "start", row) / 1000, at(kind, "end", row) / 1000),
              Arrays.stream(MemorySeries.Figure.values())
                  .mapToLong(figure -> at(kind, figure.key, row))
                  .toArray()));
    }
  }

  private void addCoverage(Coverage coverage) {
    coverage.finished = Boolean.TRUE.equals(records.get("sparkflame").get("final"));
    for (Coverage.Counter counter : Coverage.Counter.values()) {
      Object amount = map("coverage", "counters").get(counter.key);
      coverage.add(counter, amount == null ? 0 : number(amount));
    }
    for (Map.Entry<?, ?> executor : map("coverage", "executors").entrySet()) {
      Arrays.stream(Coverage.Status.values())
          .filter(status -> status.key.equals(executor.getValue()))
          .forEach(status -> coverage.mark(texts.of(executor.getKey()), status));
    }
    map("coverage", "samplers")
        .forEach((id, name) -> coverage.samplers.put(texts.of(id), texts.of(name)));
    list("coverage", "notes").forEach(note -> coverage.note(texts.of(note)));
  }

  private long at(String kind, String field, int index) {
    return number(list(kind, field).get(index));
  }

  private List<?> list(String kind, String field) {
    return (List<?>) field(kind, field, Collections.emptyList());
  }

  private Map<?, ?> map(String kind, String field) {
    return (Map<?, ?>) field(kind, field, Collections.emptyMap());
  }

  private Object field(String kind, String name, Object otherwise) {
    Object found = records.getOrDefault(kind, Collections.emptyMap()).get(name);
    return found == null ? otherwise : found;
  }

  private static long number(Object value) {
    return ((Number) value).longValue();
  }
}
