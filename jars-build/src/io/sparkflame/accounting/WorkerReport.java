package io.sparkflame.accounting;

import io.sparkflame.model.Coverage;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.List;

/** What one Python process did for one task over a stretch of time; see worker/channel.py. */
public final class WorkerReport {
  /** The states of a worker that waits for the JVM. */
  public static final String INPUT = "input";

  public static final String OUTPUT = "output";

  /** Tells apart the workers of a task, and two uses of one worker. */
  public final String worker;

  /** The JVM's end of the worker's socket; zero if unknown. */
  public final int port;

  public final long task;

  /** By {@link System#nanoTime}. */
  public final long from;

  public final long to;
  public boolean last;
  public final List<Sample> samples = new ArrayList<>();

  /** The process's resident bytes at the end, and at their highest; zero if not measured. */
  public long size;

  public long peak;

  public long costMicros;
  public long stacksCut;
  public boolean approximate;
  public String note = "";

  public WorkerReport(String worker, int port, long task, long from, long to) {
    this.worker = worker;
    this.port = port;
    this.task = task;
    this.from = from;
    this.to = Math.max(from + 1, to);
  }

  public long pid() {
    return Long.parseLong(worker.substring(0, worker.indexOf('.')));
  }

  /** How many tasks the process has begun, this one included. */
  public long tasksBegun() {
    return Long.parseLong(worker.substring(worker.indexOf('.') + 1));
  }

  public void addTo(Coverage coverage, Coverage.Counter cost) {
    coverage.add(cost, costMicros);
    coverage.add(Coverage.Counter.STACKS_CUT, stacksCut);
    if (!note.isEmpty()) {
      coverage.note(note);
    }
    if (approximate) {
      coverage.note(
          "some Python was sampled from a thread alone, which overstates calls that release the"
              + " GIL: it ran under its own debugger, profiler or signal handler, or its signals"
              + " came late");
    }
  }

  /** The part of this report that lies between the two times. */
  public double shareWithin(long start, long end) {
    return Math.max(0, Math.min(to, end) - Math.max(from, start)) / (double) (to - from);
  }

  /** Whether the worker mostly waited for the JVM to take its results. */
  public boolean isHeldUp() {
    double held = 0;
    double all = 0;
    for (Sample sample : samples) {
      held += OUTPUT.equals(sample.state) ? sample.wall : 0;
      all += sample.wall;
    }
    return held > 0.9 * all;
  }
}
