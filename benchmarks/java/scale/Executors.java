package scale;

import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Window;
import io.sparkflame.wire.Encoder;
import io.sparkflame.wire.Message;
import io.sparkflame.wire.Outbox;
import io.sparkflame.wire.Sender;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Simulated executors of 8 cores, with real outboxes and encoders, in a JVM of their own so that
 * the driver's heap is its own. Takes the folded stacks, the executors and the windows. It writes
 * each window's messages to the driver, then a length of zero, and reads one reply a message.
 */
public final class Executors {
  static final long START = 1_800_000_000_000L;
  static final long WINDOW = 10_000;
  static final int CORES = 8;
  static final long FIRST_STRAGGLER = 2_000_000_000;

  /** About what the default budget gives a task. */
  private static final int SAMPLES = 100;

  private final String name;
  private final Encoder encoder;
  private final Outbox outbox = new Outbox();
  private Message unanswered;
  private long pause;
  private long due;

  private Executors(int number) {
    name = Integer.toString(number);
    encoder = new Encoder(name);
  }

  /** A task lasts three windows, and a stage two minutes. So does its one straggler. */
  private void work(int number, int window, Replay replay) {
    Message message = new Message();
    Window now = Window.around(START + window * WINDOW, WINDOW);
    for (int core = 0; core < CORES; core++) {
      int stage = window / 12;
      long task = ((window + core) / 3 * 100_000L + number) * CORES + core;
      task = core == 0 && number == (stage * 37 + 500) % 1000 ? FIRST_STRAGGLER + stage : task;
      Labels labels =
          Labels.NONE
              .with(Label.ROLE, "executor")
              .with(Label.EXECUTOR, name)
              .with(Label.HOST, "host-" + name)
              .with(Label.THREAD, "Executor task launch worker")
              .with(Label.QUERY, window / 36)
              .with(Label.JOB, stage)
              .with(Label.STAGE, stage)
              .with(Label.DESCRIPTION, "nightly orders")
              .with(Label.TASK, task)
              .with(Label.STATE, "running");
      for (int sample = 0; sample < SAMPLES; sample++) {
        message
            .table
            .at(now, labels, replay.next(), 0)
            .add(Metric.WALL, WINDOW * 1000 / SAMPLES)
            .add(Metric.CPU, WINDOW * 900 / SAMPLES + sample)
            .count++;
      }
    }
    message.table.coverage.add(Counter.TASK_US, CORES * WINDOW * 1000);
    message.table.coverage.mark(name, Status.REPORTED);
    message.table.coverage.samplers.put(name, "jmx");
    outbox.add(message);
  }

  public static void main(String[] arguments) throws IOException {
    Replay replay = new Replay(arguments[0]);
    Executors[] executors = new Executors[Integer.parseInt(arguments[1])];
    Arrays.setAll(executors, Executors::new);
    int windows = Integer.parseInt(arguments[2]);
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out, 1 << 16));
    // After the last window, the executors send what they still hold.
    for (int window = 0;
        window < windows || Arrays.stream(executors).anyMatch(Executors::holdsData);
        window++) {
      List<Executors> asking = new ArrayList<>();
      for (int number = 0; number < executors.length; number++) {
        Executors executor = executors[number];
        if (window < windows) {
          executor.work(number, window, replay);
        }
        if (executor.holdsData() && executor.due <= window * WINDOW) {
          executor.send(out);
          asking.add(executor);
        }
      }
      out.writeInt(0);
      out.flush();
      for (Executors executor : asking) {
        executor.hear(Message.Reply.values()[System.in.read()], window * WINDOW);
      }
    }
  }

  private boolean holdsData() {
    return unanswered != null || !outbox.isEmpty();
  }

  private void send(DataOutputStream out) throws IOException {
    unanswered = unanswered == null ? outbox.take() : unanswered;
    byte[] bytes = encoder.encode(unanswered);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private void hear(Message.Reply reply, long now) {
    if (reply == Message.Reply.RESEND_STACKS) {
      encoder.forget();
      return;
    }
    unanswered = null;
    pause = Sender.pauseAfter(reply, pause, WINDOW);
    due = now + pause;
    outbox.setHurried(pause >= WINDOW);
  }
}
