package io.sparkflame.memory;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.MemorySeries.Figure;
import io.sparkflame.model.MemorySeries.Point;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import java.util.ArrayList;
import java.util.List;

/** Follows the memory of this JVM and its Python processes. */
public final class MemoryWatch {
  public static final long PAUSE_MILLIS = 1000;

  private static final long PAUSE_WHILE_RISING_MILLIS = 200;
  private static final long NOTABLE_BYTES = 32 << 20;
  private static final long LARGE_BYTES = 256 << 20;
  private static final int MAX_POINTS = 200;
  private static final int LOOKS_PER_SEARCH = 15;
  private static final double NEAR_LIMIT = 0.6;
  private static final Figure[] MOVING = {Figure.HEAP, Figure.LIVE, Figure.JVM, Figure.PYTHON};

  private final Labels process;
  private final Limit limit;
  private final Heap heap = new Heap();
  private final PythonSizes python;
  private final Workers workers;
  private final List<Point> points = new ArrayList<>();

  /** The first of the looks that the last point joins. */
  private Point level;

  private long lastLook = System.currentTimeMillis();
  private long nextLook;
  private long looks;
  private long used;
  private long usedAtReport;

  /** A driver's must be made before any task runs, while its script is its only Python. */
  public MemoryWatch(Labels process, Limit limit) {
    this.process = process;
    this.limit = limit;
    ProcessSize jvm = new ProcessSize("self");
    python = new PythonSizes(jvm.pid);
    workers = new Workers(process.get(Label.EXECUTOR));
    if (process.isDriver()) {
      python.roots.addAll(jvm.scripts());
    }
  }

  /** Takes the stage of the report's task; null if that is no longer known. */
  public synchronized void add(WorkerReport report, Integer stage) {
    if (report.size > 0) {
      long pid = report.pid();
      if (workers.add(report, stage)) {
        ProcessSize daemon = new ProcessSize(new ProcessSize(pid).parent);
        // A worker whose daemon has ended has another parent.
        python.roots.add(daemon.pid > 1 ? daemon.pid : pid);
        python.roots.add(pid);
      }
      python.notePeak(pid, report.peak);
      nextLook = report.peak - python.sizeOf(pid) >= NOTABLE_BYTES ? 0 : nextLook;
    }
  }

  /** Call it often. Tells whether a report is due at once, since a kill may be near. */
  public synchronized boolean isUrgent() {
    long now = System.currentTimeMillis();
    if (now < nextLook && now >= lastLook) {
      return false;
    }
    long before = used;
    look(now);
    boolean isRising = before > 0 && used - before >= Math.max(NOTABLE_BYTES, limit.bytes / 50);
    nextLook = now + (isRising ? PAUSE_WHILE_RISING_MILLIS : PAUSE_MILLIS);
    usedAtReport = before == 0 ? used : usedAtReport;
    long rise = used - usedAtReport;
    return limit.bytes > 0
            && used >= NEAR_LIMIT * limit.bytes
            && rise >= Math.max(NOTABLE_BYTES, limit.bytes / 25)
        || rise >= Math.max(LARGE_BYTES, usedAtReport / 4);
  }

  /** Hands over what it has seen; for the last report of a process or a block, up to now. */
  public synchronized void addTo(Table table, boolean isLast) {
    if (isLast) {
      look(System.currentTimeMillis());
    }
    // It sinks slowly, or a size that swings would be urgent at each swing.
    usedAtReport = Math.max(used, usedAtReport - usedAtReport / 50);
    table.memory.points.addAll(points);
    points.clear();
    workers.addTo(table.workload, isLast);
  }

  private void look(long now) {
    // Workers that are not sampled never report. Finding them is dear, so it is done seldom.
    boolean isOwnJvm = !process.isDriver() && !process.isLocalExecutor();
    if (isOwnJvm && python.roots.isEmpty() && ++looks % LOOKS_PER_SEARCH == 0) {
      python.roots.addAll(new ProcessSize("self").pythonChildren());
    }
    heap.look();
    python.look();
    workers.update(python.processes);
    long jvm = new ProcessSize("self").resident;
    used = limit.used(jvm + python.total);
    long[] figures = new long[Figure.values().length];
    figures[Figure.HEAP.ordinal()] = heap.afterCollection;
    figures[Figure.LIVE.ordinal()] = heap.live;
    figures[Figure.HEAP_LIMIT.ordinal()] = Runtime.getRuntime().maxMemory();
    figures[Figure.JVM.ordinal()] = jvm;
    figures[Figure.NATIVE.ordinal()] = Math.max(0, jvm - Runtime.getRuntime().totalMemory());
    figures[Figure.PYTHON.ordinal()] = python.total;
    figures[Figure.WORKER.ordinal()] = python.largest;
    figures[Figure.TOTAL.ordinal()] = jvm + python.total;
    figures[Figure.USED.ordinal()] = used;
    figures[Figure.LIMIT.ordinal()] = limit.bytes;
    figures[Figure.ENFORCED.ordinal()] = limit.isEnforced ? 1 : 0;
    Window span = new Window(Math.min(lastLook, now), now);
    lastLook = now;
    keep(new Point(process.get(Label.ROLE), process.get(Label.EXECUTOR), span, figures));
  }

  /** A steady process needs one point for each report. */
  private void keep(Point point) {
    boolean hasMoved = points.isEmpty();
    long notable = Math.max(NOTABLE_BYTES / 2, point.get(Figure.TOTAL) / 32);
    for (int index = 0; !hasMoved && index < MOVING.length; index++) {
      hasMoved = Math.abs(point.get(MOVING[index]) - level.get(MOVING[index])) > notable;
    }
    level = hasMoved ? point : level;
    points.add(hasMoved ? point : points.remove(points.size() - 1).join(point));
    if (points.size() > MAX_POINTS) {
      points.set(0, points.remove(0).join(points.get(0)));
    }
  }
}
