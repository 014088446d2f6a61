package io.sparkflame.store;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Labels;
import io.sparkflame.model.MemorySeries;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A writer's segments, oldest first, in bounded memory. The store copies it, so data that cannot be
 * written yet needs no buffer of its own.
 */
public final class Archive {
  /** Segments that have left the history merge in groups of this many. */
  private static final int GROUP = 30;

  private static final int ROW_BYTES = 80;
  private static final int LABELS_BYTES = 160;

  private final Settings settings;
  private final long maxBytes;

  private volatile List<Segment> segments = Collections.emptyList();
  private volatile boolean expired;
  private long sequence;
  private long estimatedBytes;

  public Archive(Settings settings, long maxBytes) {
    this.settings = settings;
    this.maxBytes = maxBytes;
  }

  /** A sixteenth of the heap, within limits. */
  public static long defaultBytes() {
    return Math.min(96L << 20, Runtime.getRuntime().maxMemory() / 16);
  }

  /** The most rows that one segment may have. */
  public int maxRows() {
    return maxRows(maxBytes);
  }

  static int maxRows(long maxBytes) {
    return (int) (maxBytes / ROW_BYTES / 16);
  }

  public int maxStacks() {
    return maxRows() / 2;
  }

  /** An unchanging snapshot. */
  public List<Segment> segments() {
    return segments;
  }

  /** Takes ownership of the table. */
  public void add(Table table, long now) {
    add(table, now, maxRows());
  }

  /** The same for a stored segment, whose driver may have had a larger heap than this process. */
  public void addStored(Table table, long now) {
    add(table, now, 2 * maxRows());
  }

  private synchronized void add(Table table, long now, int mostRows) {
    List<Segment> next = new ArrayList<>(segments);
    if (!table.isEmpty()) {
      Coarsener.shrink(table, maxRows(), mostRows, mostRows / 2);
      sequence++;
      next.add(new Segment(sequence, sequence, table, now));
      estimatedBytes += bytesOf(next.subList(next.size() - 1, next.size()));
    }
    expire(next, now);
    compactOld(next, now);
    if (estimatedBytes > maxBytes) {
      compactToFit(next);
    }
    segments = Collections.unmodifiableList(next);
  }

  private void expire(List<Segment> next, long now) {
    long oldest = now - settings.retentionMillis;
    if (settings.retentionMillis > 0 && next.removeIf(segment -> segment.end <= oldest)) {
      expired = true;
    }
  }

  /** The coverage of all that it holds. */
  public Coverage coverage() {
    Coverage coverage = new Coverage();
    segments.forEach(segment -> coverage.addAll(segment.coverage));
    if (expired) {
      coverage.note("windows older than the retention were deleted");
    }
    return coverage;
  }

  /** Merges a run of old segments of like size, so that their number grows with the log of time. */
  private void compactOld(List<Segment> next, long now) {
    long recent = now - settings.history * settings.windowMillis;
    int runStart = 0;
    for (int index = 0; index < next.size() && next.get(index).end <= recent; index++) {
      if (level(next.get(index)) != level(next.get(runStart))) {
        runStart = index;
      }
      if (index - runStart + 1 == GROUP && mayMerge(next.get(runStart), next.get(index))) {
        merge(next, runStart, index + 1, false);
        return;
      }
    }
  }

  /** A segment expires whole, so it may span only a part of the retention. */
  private boolean mayMerge(Segment oldest, Segment newest) {
    return settings.retentionMillis == 0 || newest.end - oldest.end <= settings.retentionMillis / 4;
  }

  private static int level(Segment segment) {
    return (int) (Math.log(segment.span() + 0.5) / Math.log(GROUP));
  }

  /**
   * Until a quarter of the room is free. Dense segments are spared while they fit into half of it.
   */
  private void compactToFit(List<Segment> next) {
    estimatedBytes = bytesOf(next);
    while (estimatedBytes > maxBytes * 3 / 4 && next.size() > 2) {
      List<Segment> dense = new ArrayList<>(next);
      dense.removeIf(segment -> !segment.isDense);
      boolean mustMergeDense = bytesOf(dense) > maxBytes / 2;
      if (!mergeBestRun(next, segment -> segment.isDense == mustMergeDense, !mustMergeDense)) {
        mergeBestRun(next, segment -> true, false);
      }
      estimatedBytes = bytesOf(next);
    }
  }

  /** Gives up detail where it is oldest for its resolution. The newest segment stays as it is. */
  private boolean mergeBestRun(List<Segment> next, Predicate<Segment> isAllowed, boolean isGentle) {
    int best = -1;
    int bestEnd = 0;
    double bestScore = -1;
    for (int from = 0; from + 2 < next.size(); from++) {
      int to = from;
      int rows = 0;
      while ((to < from + 2 || rows < 2 * maxRows())
          && to + 1 < next.size()
          && isAllowed.test(next.get(to))) {
        rows += next.get(to++).rows.size();
      }
      if (to >= from + 2) {
        double span = next.get(to - 1).last - next.get(from).first + 1;
        double score = (double) rows * (sequence - next.get(to - 1).last + 1) / span;
        if (score > bestScore) {
          best = from;
          bestEnd = to;
          bestScore = score;
        }
      }
    }
    while (best >= 0 && !merge(next, best, bestEnd, isGentle && bestEnd - best > 2)) {
      bestEnd = best + (bestEnd - best + 1) / 2;
    }
    return best >= 0;
  }

  /** Tells whether it did. A gentle merge is given up if it would cost stacks or telling tasks. */
  private boolean merge(List<Segment> next, int from, int to, boolean isGentle) {
    List<Segment> run = next.subList(from, to);
    Segment newest = run.get(run.size() - 1);
    boolean wasDense = run.stream().anyMatch(segment -> segment.isDense);
    Table table = Segment.merge(run);
    Coarsener.shrink(table, maxRows() / 2, isGentle ? Integer.MAX_VALUE : maxRows(), maxStacks());
    if (isGentle && table.size() > maxRows()) {
      return false;
    }
    Segment merged = new Segment(run.get(0).first, newest.last, table, newest.end);
    merged.isDense = wasDense || table.size() > maxRows() / 2;
    run.clear();
    next.add(from, merged);
    return true;
  }

  private static long bytesOf(List<Segment> some) {
    Set<Stack> stacks = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<Labels> labels = Collections.newSetFromMap(new IdentityHashMap<>());
    long bytes = 0;
    for (Segment segment : some) {
      bytes += 1000 + 100L * segment.coverage.executors.size() + segment.workload.bytes();
      bytes +=
          (long) MemorySeries.POINT_BYTES * segment.memory.points.size() + segment.followed.bytes();
      for (Row row : segment.rows) {
        bytes += ROW_BYTES;
        bytes += stacks.add(row.stack) ? 40 + 4 * row.stack.depth() : 0;
        bytes += labels.add(row.labels) ? LABELS_BYTES : 0;
      }
    }
    return bytes;
  }
}
