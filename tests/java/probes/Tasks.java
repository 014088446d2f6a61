package probes;

import io.sparkflame.accounting.Clock;
import io.sparkflame.accounting.Ledger;
import io.sparkflame.accounting.Slice;
import io.sparkflame.accounting.TrackedTask;
import io.sparkflame.accounting.WorkerLink;
import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.List;

/** Tasks that never ran, on a clock that the test moves, with a real ledger. Times are in ms. */
public final class Tasks implements Clock {
  private static final long MS = 1_000_000;

  private final Ledger ledger = new Ledger();
  private final List<Slice> closed = new ArrayList<>();
  private long now = 1_000_000 * MS;
  private long cpu;

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public long cpuNanos(long threadId) {
    return cpu;
  }

  public void elapse(long wallMillis, long cpuMillis) {
    now += wallMillis * MS;
    cpu += cpuMillis * MS;
  }

  public TrackedTask start(long id, int stage) {
    TrackedTask task =
        new TrackedTask(
            id, stage, 1, Labels.NONE.with(Label.ROLE, "executor").with(Label.STAGE, stage), this);
    task.startClock();
    return task;
  }

  public Sample sample(TrackedTask task, String stack, String state, long wall, long cpuMillis) {
    Sample sample = sampleOf(Ledger.TASK_THREAD, stack, state, wall, cpuMillis);
    task.slice.samples.add(sample);
    return sample;
  }

  public void bothClocks(Sample sample) {
    sample.isOfBothClocks = true;
  }

  /** Starts a worker, which reports all that is added to the result for the open slice. */
  public WorkerReport worker(TrackedTask task, int port, long millis) {
    return worker(task, port, millis, null);
  }

  /** With a thread that feeds it, as on Spark 3.5. */
  public WorkerReport worker(TrackedTask task, int port, long millis, Thread feeder) {
    task.usesPython = true;
    task.links.add(new WorkerLink(now, port, feeder));
    WorkerReport report = new WorkerReport(port + ".1", port, task.id, now, now + millis * MS);
    task.slice.workers.add(report, now);
    return report;
  }

  public void python(
      WorkerReport report, String stack, String state, long wall, long cpuMillis, int count) {
    Sample sample = sampleOf("python worker", stack, state, wall, cpuMillis);
    sample.count = count;
    report.samples.add(sample);
  }

  public void cut(TrackedTask task, boolean ends) {
    if (ends) {
      task.end(task.wall(), task.cpu());
    }
    closed.add(task.closeSlice(Window.around(now / MS, 10_000), now, ends));
  }

  public Table settle(long intervalMillis) {
    Table table = new Table();
    ledger.settle(closed, intervalMillis * MS, table);
    closed.clear();
    return table;
  }

  private Sample sampleOf(String thread, String stack, String state, long wall, long cpuMillis) {
    Sample sample = new Sample(thread, state, new Stack(stack.split(";")));
    sample.time = now;
    sample.wall = wall * MS;
    sample.cpu = cpuMillis * MS;
    return sample;
  }
}
