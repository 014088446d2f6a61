package io.sparkflame.accounting;

import io.sparkflame.driver.Collector;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.sampling.Sample;
import io.sparkflame.wire.Encoder;
import io.sparkflame.wire.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** An executor's real ledger, frame names and encoder, given tasks that never ran. */
public final class SimulatedTasks {
  private final Ledger ledger = new Ledger();
  private final FrameNames names = new FrameNames();
  private final Encoder encoder = new Encoder("1");
  private long nextTask;

  /** The message for a window in which that many tasks ran one stage of a new query. */
  public Message run(int stage, int tasks, Window window, Supplier<Stack> stacks) {
    Labels labels =
        Labels.NONE
            .with(Label.ROLE, "executor")
            .with(Label.EXECUTOR, "1")
            .with(Label.QUERY, stage)
            .with(Label.STAGE, stage)
            .with(Label.DESCRIPTION, "batch " + stage);
    Stack generated = new Stack(names.of("com.acme.Generated" + stage, "apply"));
    List<Slice> slices = new ArrayList<>();
    for (int count = 0; count < tasks; count++) {
      TrackedTask task =
          new TrackedTask(nextTask++, stage, Thread.currentThread().getId(), labels, Clock.REAL);
      Stack stack = count % 4 == 0 ? stacks.get().then(generated) : stacks.get();
      Sample sample = new Sample(Ledger.TASK_THREAD, Sample.RUNNING, stack);
      sample.wall = 1;
      task.slice.samples.add(sample);
      task.end(100_000_000, 0);
      Slice slice = task.closeSlice(window, System.nanoTime(), true);

      slices.add(slice);
    }
    Message message = new Message();
    ledger.settle(slices, 0, message.table);
    message.tasksEnded.put(stage, tasks);
    return message;
  }

  public void ship(Message message, Collector collector) throws IOException {
    while (collector.receive(encoder.encode(message)) == Message.Reply.RESEND_STACKS) {
      encoder.forget();
    }
  }
}
