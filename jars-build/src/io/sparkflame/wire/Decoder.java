package io.sparkflame.wire;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The driver's end of the wire. All executors share one table of stacks. Not thread-safe. */
public final class Decoder {
  /** An executor that is gone is remembered for a while, so that a late retry is known. */
  private static final int MAX_GONE = 10_000;

  private final long maxBytes;
  private final Map<String, Long> sequences = new HashMap<>();
  private final Set<String> gone = new LinkedHashSet<>();
  private final Interner<String> texts = new Interner<>(50_000);
  private final Interner<Window> windows = new Interner<>(100);
  private final Map<Long, Stack> stacks = new HashMap<>();
  private long heldBytes;

  public Decoder() {
    this(Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 32));
  }

  /** Past the limit it forgets all stacks, and their senders are asked for them again. */
  public Decoder(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Passes a message on with its sender, unless it was seen before or cannot be read alone. */
  public Message.Reply decode(byte[] bytes, BiConsumer<String, Message> receiver)
      throws IOException {
    int bodyEnd = 4 + ByteBuffer.wrap(bytes).getInt();
    Input in =
        bodyEnd < 4 || bodyEnd > bytes.length
            ? null
            : new Input(Arrays.copyOfRange(bytes, 4, bodyEnd));
    if (in == null || in.number() != Encoder.VERSION) {
      throw new IOException("an executor runs another version of the sparkflame jar");
    }
    String name = in.text();
    long sequence = in.number();
    if (sequence <= sequences.getOrDefault(name, 0L)) {
      return Message.Reply.ACCEPTED;
    }
    Long[] fingerprints = new Long[in.length()];
    Arrays.setAll(fingerprints, index -> in.fingerprint());
    if (heldBytes > maxBytes) {
      stacks.clear();
      heldBytes = 0;
    }
    if (!Arrays.stream(fingerprints).allMatch(stacks::containsKey)) {
      Definitions.read(Arrays.copyOfRange(bytes, bodyEnd, bytes.length), this::define);
    }
    Stack[] used = Arrays.stream(fingerprints).map(stacks::get).toArray(Stack[]::new);
    if (Arrays.asList(used).contains(null)) {
      return Message.Reply.RESEND_STACKS;
    }

    Message message = new Message();
    for (int left = in.count(); left > 0; left--) {
      message.tasksEnded.put(in.count(), in.count());
    }
    for (int left = in.count(); left > 0; left--) {
      int stage = in.count();
      Long[] ids = new Long[in.length()];
      Arrays.setAll(ids, index -> in.number());
      message.addMetricsInUse(stage, Arrays.asList(ids));
    }
    readRows(in, used, message.table);
    readCoverage(in, message.table.coverage);
    MemoryNews.read(in, texts, message.table);
    sequences.put(name, sequence);
    receiver.accept(name, message);
    return Message.Reply.ACCEPTED;
  }

  /** Notes that a sender is gone. */
  public void forget(String name) {
    gone.add(name);
    if (gone.size() > MAX_GONE) {
      String oldest = gone.iterator().next();
      gone.remove(oldest);
      sequences.remove(oldest);
    }
  }

  private void define(Long fingerprint, String[] frames) {
    if (!stacks.containsKey(fingerprint)) {
      stacks.put(
          fingerprint, new Stack(Arrays.stream(frames).map(texts::intern).toArray(String[]::new)));
      // With a new stack comes, as a rule, at most one new frame.
      heldBytes += 250 + 4 * frames.length;
    }
  }

  private void readRows(Input in, Stack[] used, Table table) {
    Window[] rowWindows = new Window[in.length()];
    for (int index = 0; index < rowWindows.length; index++) {
      long start = in.number();
      rowWindows[index] = windows.intern(new Window(start, start + in.number()));
    }
    List<String> labelTexts = new ArrayList<>();
    Labels[] labelSets = new Labels[in.length()];
    for (int index = 0; index < labelSets.length; index++) {
      String[] values = new String[Label.values().length];
      for (int label = 0; label < values.length; label++) {
        values[label] = texts.intern(in.text(labelTexts));
      }
      labelSets[index] = new Labels(values);
    }
    Metric[] metrics = Metric.values();
    for (int left = in.count(); left > 0; left--) {
      Row row =
          table.at(rowWindows[in.count()], labelSets[in.count()], used[in.count()], in.count());
      row.count += in.number();
      for (Metric metric : metrics) {
        row.add(metric, in.number());
      }
    }
  }

  private void readCoverage(Input in, Coverage coverage) {
    for (Coverage.Counter counter : Coverage.Counter.values()) {
      coverage.add(counter, in.number());
    }
    for (int left = in.count(); left > 0; left--) {
      String executor = texts.intern(in.text());
      coverage.mark(executor, Coverage.Status.values()[in.count()]);
      String sampler = in.text();
      if (sampler != null) {
        coverage.samplers.put(executor, texts.intern(sampler));
      }
    }
    for (int left = in.count(); left > 0; left--) {
      coverage.note(in.text());
    }
  }
}
