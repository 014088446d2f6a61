package io.sparkflame.python;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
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

  long costMicros;
  long stacksCut;
  boolean approximate;
  private String note = "";

  /** The times are microseconds since the epoch. */
  WorkerReport(String worker, int port, long task, long start, long end) {
    long epochToNanos = System.nanoTime() - System.currentTimeMillis() * 1_000_000;
    this.worker = worker;
    this.port = port;
    this.task = task;
    from = start * 1000 + epochToNanos;
    to = Math.max(from + 1, end * 1000 + epochToNanos);
  }

  static WorkerReport parse(
      String line, String thread, Interner<String> frames, Interner<Stack> stacks) {
    String[] fields = line.split("\t");
    if (line.startsWith("!")) {
      return RawSamples.parse(fields[0].substring(1), thread);
    }
    String[] head = fields[0].split(" ");
    WorkerReport report =
        new WorkerReport(
            head[0],
            Integer.parseInt(head[1]),
            Long.parseLong(head[2]),
            Long.parseLong(head[3]),
            Long.parseLong(head[4]));
    report.costMicros = Math.max(0, Long.parseLong(head[5]));
    report.stacksCut = Long.parseLong(head[6]);
    report.approximate = head[7].equals("1");
    report.last = head[8].equals("1");
    report.note = fields[fields.length - 2];
    for (int index = 1 + Integer.parseInt(head[9]); index < fields.length - 2; index++) {
      String[] words = fields[index].split(" ");
      String[] names = new String[words.length - 5];
      for (int depth = 0; depth < names.length; depth++) {
        names[depth] = frames.intern(fields[1 + Integer.parseInt(words[5 + depth])]);
      }
      Sample sample = new Sample(thread, frames.intern(words[0]), stacks.intern(new Stack(names)));
      sample.line = Math.max(0, Integer.parseInt(words[1]));
      sample.count = Long.parseLong(words[2]);
      sample.wall = Math.max(0, Long.parseLong(words[3])) * 1000.0;
      sample.cpu = Math.max(0, Long.parseLong(words[4])) * 1000.0;
      report.samples.add(sample);
    }
    return report;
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
