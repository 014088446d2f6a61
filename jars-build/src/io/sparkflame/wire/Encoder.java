package io.sparkflame.wire;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Index;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Window;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * One executor's end of the wire. It spells a stack out once, and sends its fingerprint after that.
 * A message is the length of its body, the body, and the definitions.
 */
public final class Encoder {
  static final int VERSION = 4;

  /** Past this, it forgets what it has sent. */
  private static final int MAX_STACKS = 20_000;

  private final String sender;
  private Set<Long> sent = new HashSet<>();
  private long sequence;

  public Encoder(String sender) {
    this.sender = sender;
  }

  /** Makes the next message one that needs no earlier one. */
  public void forget() {
    sent = new HashSet<>();
  }

  /** The bytes may be sent any number of times; they count once. */
  public byte[] encode(Message message) throws IOException {
    if (sent.size() > MAX_STACKS) {
      forget();
    }
    Output out = new Output();
    out.number(VERSION);
    out.text(sender);
    out.number(++sequence);
    Index<Stack> stacks = new Index<>();
    message.table.rows().forEach(row -> stacks.of(row.stack));
    TreeSet<Stack> fresh = new TreeSet<>();
    out.number(stacks.size());
    for (Stack stack : stacks.values) {
      out.fingerprint(stack.fingerprint());
      if (sent.add(stack.fingerprint())) {
        fresh.add(stack);
      }
    }
    out.number(message.tasksEnded.size());
    message.tasksEnded.forEach(
        (stage, count) -> {
          out.number(stage);
          out.number(count);
        });
    out.number(message.metricsInUse.size());
    message.metricsInUse.forEach(
        (stage, ids) -> {
          out.number(stage);
          out.number(ids.size());
          ids.forEach(out::number);
        });
    writeRows(out, message.table.rows(), stacks);
    writeCoverage(out, message.table.coverage);
    MemoryNews.write(out, message.table);
    byte[] body = out.compressed();
    byte[] definitions = Definitions.write(fresh);
    return ByteBuffer.allocate(4 + body.length + definitions.length)
        .putInt(body.length)
        .put(body)
        .put(definitions)
        .array();
  }

  private static void writeRows(Output out, Collection<Row> rows, Index<Stack> stacks) {
    Index<Window> windows = new Index<>();
    Index<Labels> labelSets = new Index<>();
    for (Row row : rows) {
      windows.of(row.window);
      labelSets.of(row.labels);
    }
    out.number(windows.size());
    for (Window window : windows.values) {
      out.number(window.start);
      out.number(window.length());
    }
    writeLabels(out, labelSets.values);
    out.number(rows.size());
    Metric[] metrics = Metric.values();
    for (Row row : rows) {
      out.number(windows.of(row.window));
      out.number(labelSets.of(row.labels));
      out.number(stacks.of(row.stack));
      out.number(row.line);
      out.number(row.count);
      for (Metric metric : metrics) {
        out.number(row.get(metric));
      }
    }
  }

  private static void writeLabels(Output out, List<Labels> labelSets) {
    Index<String> texts = new Index<>();
    out.number(labelSets.size());
    for (Labels labels : labelSets) {
      for (Label label : Label.values()) {
        out.text(labels.get(label), texts);
      }
    }
  }

  private static void writeCoverage(Output out, Coverage coverage) {
    for (Coverage.Counter counter : Coverage.Counter.values()) {
      out.number(coverage.get(counter));
    }
    out.number(coverage.executors.size());
    coverage.executors.forEach(
        (executor, status) -> {
          out.text(executor);
          out.number(status.ordinal());
          out.text(coverage.samplers.get(executor));
        });
    out.number(coverage.notes.size());
    coverage.notes.forEach(out::text);
  }
}
