package io.sparkflame.sampling;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;

/** One event of an {@link Engine}: a thread's stack at a moment, and what that stands for. */
public final class EngineEvent {
  public static final long NO_JAVA_THREAD = -1;

  public final long threadId;
  public final long kernelId;
  public final String thread;

  /** By {@link System#nanoTime}. */
  public final long time;

  public final Stack stack;
  public final String state;
  public final Metric metric;

  /** Nanoseconds, or bytes. */
  public final long amount;

  public EngineEvent(
      long threadId,
      long kernelId,
      String thread,
      long time,
      Stack stack,
      String state,
      Metric metric,
      long amount) {
    this.threadId = threadId;
    this.kernelId = kernelId;
    this.thread = thread;
    this.time = time;
    this.stack = stack;
    this.state = state;
    this.metric = metric;
    this.amount = amount;
  }

  public Row addTo(Table table, Window window, Labels labels) {
    return addTo(table, window, labels, stack);
  }

  /** Takes the stack to show for it. */
  public Row addTo(Table table, Window window, Labels labels, Stack shown) {
    countIfCut(table.coverage);
    Row row = table.at(window, labels.with(Label.STATE, state), shown, 0);
    return row.add(metric, metric == Metric.ALLOC ? amount : amount / 1000);
  }

  public void countIfCut(Coverage coverage) {
    coverage.add(Counter.STACKS_CUT, stack.frame(0).equals(Stack.TRUNCATED) ? 1 : 0);
  }

  /** Whether its thread is a native one, or the JIT compiler's. */
  public boolean isOfJvm() {
    return threadId == NO_JAVA_THREAD || thread.contains("CompilerThread");
  }

  public Window window(long windowMillis) {
    return Window.around(epochMillis(), windowMillis);
  }

  public long epochMillis() {
    return System.currentTimeMillis() - (System.nanoTime() - time) / 1_000_000;
  }
}
