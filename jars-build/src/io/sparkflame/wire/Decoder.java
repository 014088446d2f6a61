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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The driver's end of the wire, for all executors. Not thread-safe. */
public final class Decoder {
  /** With the room that a list leaves free. */
private static final int REFERENCE_BYTES = 5;

private static final class Sender {
    long sequence;
    List<String> frames = new ArrayList<>();
    List<Stack> stacks = new ArrayList<>();
  }

  private final Map<String, Sender> senders = new HashMap<>();
  private final long maxBytes;
private Interner<String> texts = new Interner<>(100_000);
  private final Interner<Window> windows = new Interner<>(100);
  private Interner<Stack> stacks = new Interner<>(50_000);

/** An upper bound on what the senders' tables hold. */
private long heldBytes;

public Decoder() { this(Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 8)); }

/** Past the limit it forgets all stacks, and their senders are asked for them again. */
public Decoder(long maxBytes) { this.maxBytes = maxBytes; }

  /** Passes a message on with its sender, unless it was seen before or cannot be read alone. */
  public Message.Reply decode(byte[] bytes, BiConsumer<String, Message> receiver)
      throws IOException {
    Input in = new Input(bytes);
    if (in.number() != Encoder.VERSION) {
      throw new IOException("an executor runs another version of the sparkflame jar");
    }
    String name = in.text();
    Sender sender = senders.computeIfAbsent(name, key -> new Sender());
    long sequence = in.number();
    if (sequence <= sender.sequence) {
      return Message.Reply.ACCEPTED;
    }
    if (heldBytes > maxBytes) {
senders.keySet().forEach(this::forget);
texts = new Interner<>(100_000);
stacks = new Interner<>(50_000);
heldBytes = 0;
}
int knownStacks = in.count();
    if (knownStacks == 0) {
      forget(name);
    } else if (knownStacks != sender.stacks.size()) {
      return Message.Reply.RESEND_STACKS;
    }
    Message message = new Message();
    for (int left = in.count(); left > 0; left--) {
      message.tasksEnded.put(in.count(), in.count());
    }
    readNewStacks(in, sender);
    readRows(in, sender, message.table);
    readCoverage(in, message.table.coverage);
    sender.sequence = sequence;
    receiver.accept(name, message);
    return Message.Reply.ACCEPTED;
  }

  /** Frees a sender's stacks. Its place in the sequence stays, so that a late retry is known. */
  public void forget(String name) {
    Sender sender = senders.get(name);
    if (sender != null) {
      heldBytes -= REFERENCE_BYTES * (sender.frames.size() + sender.stacks.size());
sender.frames = new ArrayList<>(); sender.stacks = new ArrayList<>(); }
  }

  private void readNewStacks(Input in, Sender sender) {
    String[] previous = {};
int before = sender.frames.size() + sender.stacks.size();
    for (int left = in.count(); left > 0; left--) {
      int shared = in.count();
      String[] frames = new String[in.count()];
      System.arraycopy(previous, 0, frames, 0, shared);
      for (int depth = shared; depth < frames.length; depth++) {
        frames[depth] = readText(in, sender.frames);
      }
      Stack read = new Stack(frames);
Stack stack = stacks.intern(read);
// With a new stack comes, as a rule, at most one new frame.
heldBytes += stack == read ? 200 + 4 * frames.length : 0;
sender.stacks.add(stack);
previous = frames; }
heldBytes += REFERENCE_BYTES * (sender.frames.size() + sender.stacks.size() - before);
}

  /** A number, followed by the text where the number is a new one. */
  private String readText(Input in, List<String> known) {
    int number = in.count();
    if (number == known.size()) {
      known.add(texts.intern(in.text()));
    }
    return known.get(number);
  }

  private void readRows(Input in, Sender sender, Table table) {
    Window[] rowWindows = new Window[in.count()];
    for (int index = 0; index < rowWindows.length; index++) {
      long start = in.number();
      rowWindows[index] = windows.intern(new Window(start, start + in.number()));
    }
    List<String> labelTexts = new ArrayList<>();
    Labels[] labelSets = new Labels[in.count()];
    for (int index = 0; index < labelSets.length; index++) {
      String[] values = new String[Label.values().length];
      for (int label = 0; label < values.length; label++) {
        values[label] = readText(in, labelTexts);
      }
      labelSets[index] = new Labels(values);
    }
    Metric[] metrics = Metric.values();
    for (int left = in.count(); left > 0; left--) {
      Row row =
          table.at(
              rowWindows[in.count()],
              labelSets[in.count()],
              sender.stacks.get(in.count()),
              in.count());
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
