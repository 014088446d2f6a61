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
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/** One executor's end of the wire. It sends a frame or a stack once, and its number after that. */
public final class Encoder {
  static final int VERSION = 2;

  /** Past this, both ends forget and start anew; it bounds what the driver holds for a sender. */
  private static final int MAX_STACKS = 8_000;

  private final String sender;

  private Index<String> frames = new Index<>();
  private Index<Stack> stacks = new Index<>();
  private long sequence;

  public Encoder(String sender) {
    this.sender = sender;
  }

  /** Makes the next message one that needs no earlier one. */
  public void forget() {
    frames = new Index<>();
    stacks = new Index<>();
  }

  /** The bytes may be sent any number of times; they count once. */
  public byte[] encode(Message message) throws IOException {
    if (stacks.size() > MAX_STACKS) {
      forget();
    }
    Output out = new Output();
    out.number(VERSION);
    out.text(sender);
    out.number(++sequence);
    out.number(stacks.size());
    out.number(message.tasksEnded.size());
    message.tasksEnded.forEach(
        (stage, count) -> {
          out.number(stage);
          out.number(count);
        });
    writeNewStacks(out, message.table.rows());
    writeRows(out, message.table.rows());
    writeCoverage(out, message.table.coverage);
    return out.compressed();
  }

  private void writeNewStacks(Output out, Collection<Row> rows) {
    TreeSet<Stack> fresh = new TreeSet<>();
    for (Row row : rows) {
      if (!stacks.contains(row.stack)) {
        fresh.add(row.stack);
      }
    }
    out.number(fresh.size());
    Stack previous = new Stack();
    for (Stack stack : fresh) {
      stacks.of(stack);
      int shared = stack.sharedDepth(previous);
      out.number(shared);
      out.number(stack.depth());
      for (int depth = shared; depth < stack.depth(); depth++) {
        String frame = stack.frame(depth);
        boolean known = frames.contains(frame);
        out.number(frames.of(frame));
        if (!known) {
          out.text(frame);
        }
      }
      previous = stack;
    }
  }

  private void writeRows(Output out, Collection<Row> rows) {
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
        boolean known = texts.contains(labels.get(label));
        out.number(texts.of(labels.get(label)));
        if (!known) {
          out.text(labels.get(label));
        }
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
