package io.sparkflame.driver;

import io.sparkflame.accounting.SlowestTasks;
import io.sparkflame.blocks.BlockRecorder;
import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.model.Table;
import io.sparkflame.store.Archive;
import io.sparkflame.wire.Decoder;
import io.sparkflame.wire.Message;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Reduces the executors' messages as they arrive, so that nothing queues on the driver. */
public final class Collector {
  /** The share of the time that receiving may take before executors are asked to slow down. */
  private static final double BUSY_SHARE = 0.1;

  final List<BlockRecorder> blocks = new CopyOnWriteArrayList<>();

  private final Archive archive;
  private final ExecutorTracker executors;
  private final long windowNanos;
  private final BiConsumer<Integer, Set<Long>> onMetricsInUse;
  private final Consumer<Table> onArrival;
  private final Consumer<Table> annotator;
  private final Decoder decoder = new Decoder();

  private Table pending = new Table();
  private final SlowestTasks slowestTasks = new SlowestTasks();
  private long busyNanos;

  public Collector(Archive archive, ExecutorTracker executors, long windowMillis) {
    this(archive, executors, windowMillis, (stage, ids) -> {}, table -> {}, table -> {});
  }

  /**
   * The annotator sees each table just before it is sealed; onArrival, each that executors send.
   */
  public Collector(
      Archive archive,
      ExecutorTracker executors,
      long windowMillis,
      BiConsumer<Integer, Set<Long>> onMetricsInUse,
      Consumer<Table> onArrival,
      Consumer<Table> annotator) {
    this.onArrival = onArrival;
    this.onMetricsInUse = onMetricsInUse;
    this.annotator = annotator;
    this.archive = archive;
    this.executors = executors;
    this.windowNanos = windowMillis * 1_000_000;
  }

  public synchronized Message.Reply receive(byte[] bytes) throws IOException {
    long before = System.nanoTime();
    Message.Reply reply =
        decoder.decode(
            bytes,
            (executor, message) -> {
              message.metricsInUse.forEach(onMetricsInUse);
              blocks.forEach(block -> message.metricsInUse.forEach(block.workload::onMetricsInUse));
              onArrival.accept(message.table);
              blocks.forEach(block -> block.workload.notice(message.table));
              add(message.table);
              executors.reported(executor, message);
            });
    busyNanos += System.nanoTime() - before;
    boolean behind = busyNanos > Math.max(windowNanos * BUSY_SHARE, 500_000_000);
    return reply == Message.Reply.ACCEPTED && behind ? Message.Reply.SLOW_DOWN : reply;
  }

  public synchronized void add(Table table) {
    blocks.forEach(block -> block.offer(table));
    slowestTasks.add(table, pending, pending.size() > archive.maxRows());
    if (pending.size() > 2 * archive.maxRows()) {
      Coarsener.shrink(pending, archive.maxRows(), archive.maxStacks());
    }
  }

  /** Makes a segment of all that has arrived since the last one. */
  public void seal(long now, boolean last, Collection<String> marks) {
    Table sealed;
    synchronized (this) {
      Table news = new Table();
      news.coverage.addAll(executors.takeNews(last));
      add(news);
      sealed = pending;
      boolean hasLostTasks = sealed.coverage.get(Counter.COARSENED_US) > 0;
      slowestTasks.endWindow(sealed, hasLostTasks || sealed.size() > archive.maxRows());
      pending = new Table();

      busyNanos = 0;
      sealed.coverage.finished = last;
      sealed.coverage.marks.addAll(marks);
      sealed.coverage.executorsWith(Status.COMPLETE).forEach(decoder::forget);
      sealed.coverage.executorsWith(Status.LOST).forEach(decoder::forget);
    }
    annotator.accept(sealed);
    archive.add(sealed, now);
  }
}
