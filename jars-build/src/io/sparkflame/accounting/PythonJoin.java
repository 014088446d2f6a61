package io.sparkflame.accounting;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Joins one account's JVM and Python samples. Each moment of wall time has one owner: the task's
 * thread; or, while that waits for Python, the worker; or, while that waits for input, the thread
 * that feeds it. CPU time counts for them all.
 */
final class PythonJoin {
  /** The root of Python work whose place in the JVM's stack was never sampled. */
  private static final Stack UNKNOWN_CALLER = new Stack("[Python worker]");

  private static final long REACH_BACK = 500_000_000;

  /** A link is noticed at the next tick, and the next sample follows within this much. */
  private static final long NOTICE_LAG = 250_000_000;

  /** All that is known about the workers in one slot. */
  private static final class Pool {
    /** The JVM's waits for them, by the stack up to the reader. */
    final Map<Stack, List<Sample>> waits = new HashMap<>();

    final Map<List<Object>, Sample> python = new HashMap<>();
    final List<Sample> feeder = new ArrayList<>();

    /** The slot upstream that a feeder's sample waits for. */
    final Map<Sample, Integer> upstream = new HashMap<>();

    Stack caller;
  }

  /** Downstream first: a worker's wait for input is handed on to the slot that feeds it. */
  private final TreeMap<Integer, Pool> pools = new TreeMap<>(Comparator.reverseOrder());

  private final List<Sample> joined = new ArrayList<>();
  private final Coverage coverage;
  private final boolean oneWorkerATask;

  private PythonJoin(List<Slice> account, Coverage coverage) {
    this.coverage = coverage;
    oneWorkerATask =
        account.stream()
            .allMatch(slice -> slice.task.links.size() <= 1 && slice.workers.workers.size() <= 1);
  }

  /** The task threads' samples must already be scaled; the result has the same wall time. */
  static List<Sample> join(List<Slice> account, Coverage coverage) {
    PythonJoin join = new PythonJoin(account, coverage);
    for (Slice slice : account) {
      join.addReports(slice);
      slice.samples.forEach(sample -> join.addTaskSample(slice, sample));
      slice.feederSamples.forEach(
          (slot, samples) -> samples.forEach(sample -> join.addFeederSample(slice, slot, sample)));
    }
    while (!join.pools.isEmpty()) {
      join.expand(join.pools.pollFirstEntry().getValue());
    }
    return join.joined;
  }

  private Pool pool(int slot) {
    return pools.computeIfAbsent(oneWorkerATask ? 0 : slot, key -> new Pool());
  }

  private void addReports(Slice slice) {
    if (!slice.workers.place(slice.task.links)) {
      coverage.note("on Unix sockets, chained Python workers may sit under each other's operators");
    }
    long end = slice.last ? Long.MAX_VALUE : slice.to;
    // A first report reaches back by its first sample's weight, to before the task began.
    long start = slice.from - (slice.from == slice.task.start ? REACH_BACK : 0);
    for (TaskWorkers.Worker worker : slice.workers.workers.values()) {
      for (WorkerReport report : worker.reports) {
        double share = report.shareWithin(start, end);
        if (share > 0) {
          report.samples.forEach(sample -> addPython(pool(worker.slot), sample, share));
        }
      }
      if (worker.slot != TaskWorkers.UNPLACED && pool(worker.slot).caller == null) {
        pool(worker.slot).caller = slice.task.links.get(worker.slot).caller;
      }
    }
  }

  private static void addPython(Pool pool, Sample sample, double share) {
    Sample sum =
        pool.python.computeIfAbsent(
            Arrays.asList(sample.stack, sample.line, sample.source, sample.state, sample.code),
            key -> sample.withStack(sample.stack));
    sum.wall += sample.wall * share;
    sum.cpu += sample.cpu * share;
    sum.memory += sample.memory * share;
    sum.count += sample.count * share;
  }

  private int slotOf(Slice slice, Sample sample, long time, int depth, int below) {
    List<WorkerLink> links = slice.task.links;
    int started = (int) links.stream().filter(link -> link.noticed - time <= 0).count();
    if (started > 0 && links.get(0).feeder != null) {
      return slice.workers.newestSlotAt(sample.time, Math.min(below, started));
    }
    // Until all its workers have reported, a task is taken to be a plain chain.
    int slot =
        slice.workers.workers.size() < started
            ? TaskWorkers.UNPLACED
            : slice.workers.nestedSlotAt(sample.time, depth);
    return slot != TaskWorkers.UNPLACED
        ? slot
        : Math.max(TaskWorkers.UNPLACED, started - 1 - depth);
  }

  /**
   * Spark 3.5: a task's thread may read from a worker before its link is noticed. That shows when
   * the same reader is still at work afterwards, and the sample then counts as that late.
   */
  private static long whenNoticed(Slice slice, Sample sample) {
    long time = sample.time;
    if (slice.task.links.stream().anyMatch(x -> x.feeder != null && x.noticed - sample.time > 0)) {
      List<Stack> readers = PythonWaits.readers(sample.stack);
      for (Sample later : slice.samples) {
        boolean isSoonAfter = later.time - time > 0 && later.time - sample.time <= NOTICE_LAG;
        time = isSoonAfter && PythonWaits.readers(later.stack).equals(readers) ? later.time : time;
      }
    }
    return time;
  }

  private void addTaskSample(Slice slice, Sample sample) {
    List<Stack> readers = PythonWaits.readers(sample.stack);
    Pool innermost = null;
    for (int depth = 0; depth < readers.size(); depth++) {
      int slot = slotOf(slice, sample, whenNoticed(slice, sample), depth, Integer.MAX_VALUE);
      innermost = pool(slot);
      innermost.caller = readers.get(depth);
      if (slot != TaskWorkers.UNPLACED) {
        slice.task.links.get(slot).caller = readers.get(depth);
      }
    }
    if (innermost != null && PythonWaits.isForWorker(sample)) {
      innermost.waits.computeIfAbsent(innermost.caller, key -> new ArrayList<>()).add(sample);
    } else {
      joined.add(sample);
    }
  }

  private void addFeederSample(Slice slice, int slot, Sample sample) {
    if (PythonWaits.isForRoom(sample)) {
      sample.wall = 0;
    } else if (PythonWaits.isForWorker(sample) && !oneWorkerATask) {
      pool(slot).upstream.put(sample, slotOf(slice, sample, sample.time, 0, slot));
    }
    pool(slot).feeder.add(sample);
  }

  private void expand(Pool pool) {
    Collection<Sample> python = pool.python.values();
    double feeding = wallOf(pool.feeder);
    double starved = 0;
    double busy = 0;
    for (Sample sample : python) {
      starved += WorkerReport.INPUT.equals(sample.state) ? sample.wall : 0;
      busy += isAtWork(sample) ? sample.wall : 0;
    }
    // With no feeder, the task's thread was not waiting while the worker starved: it was feeding.
    boolean starvingCounts = !pool.feeder.isEmpty() || busy == 0;
    double whole = busy + (starvingCounts ? starved : 0);
    for (Map.Entry<Stack, List<Sample>> wait : pool.waits.entrySet()) {
      double wall = wallOf(wait.getValue());
      if (whole == 0) {
        addWithoutPython(pool, wait.getKey(), wait.getValue());
        continue;
      }
      for (Sample sample : python) {
        boolean starves = WorkerReport.INPUT.equals(sample.state) && starvingCounts && feeding == 0;
        if (isAtWork(sample) || starves) {
          under(wait.getKey(), sample).wall = wall * sample.wall / whole;
        }
      }
      if (feeding > 0) {
        addFeeder(pool, wait.getKey(), wall * starved / whole / feeding);
      }
    }
    Stack caller = pool.caller == null ? UNKNOWN_CALLER : pool.caller;
    List<Sample> others = new ArrayList<>(python);
    others.addAll(pool.feeder);
    for (Sample sample : others) {
      Sample placed = under(caller, sample);
      placed.cpu = sample.cpu;
      placed.memory = sample.memory;
      placed.count = sample.count;
    }
    pool.upstream.forEach(
        (sample, slot) ->
            pool(slot).caller = caller.then(PythonWaits.readers(sample.stack).get(0)));
  }

  /** The wait stays as the JVM saw it, but for the time in which a feeder was seen to work. */
  private void addWithoutPython(Pool pool, Stack caller, List<Sample> waits) {
    double wall = wallOf(waits);
    double feeding = wallOf(pool.feeder);
    double allWaits = pool.waits.values().stream().mapToDouble(PythonJoin::wallOf).sum();
    double fedShare = allWaits == 0 ? 0 : Math.min(1, feeding / allWaits);
    if (feeding > 0) {
      addFeeder(pool, caller, wall * fedShare / feeding);
    }
    waits.forEach(sample -> sample.wall *= 1 - fedShare);
    joined.addAll(waits);
    coverage.add(Counter.PYTHON_MISSING_US, (long) (wallOf(waits) / 1000));
  }

  private void addFeeder(Pool pool, Stack caller, double scale) {
    for (Sample sample : pool.feeder) {
      Integer slot = pool.upstream.get(sample);
      if (slot == null) {
        under(caller, sample).wall = sample.wall * scale;
      } else {
        Sample wait = sample.withStack(caller.then(sample.stack));
        wait.wall = sample.wall * scale;
        Stack reader = caller.then(PythonWaits.readers(sample.stack).get(0));
        pool(slot).waits.computeIfAbsent(reader, key -> new ArrayList<>()).add(wait);
      }
    }
  }

  private Sample under(Stack caller, Sample sample) {
    boolean waitsForJvm = !isAtWork(sample);
    Sample placed =
        new Sample(
            sample.thread, waitsForJvm ? Sample.WAITING : sample.state, caller.then(sample.stack));
    placed.line = sample.line;
    placed.source = sample.source;
    placed.code = sample.code;
    placed.count = 0;
    joined.add(placed);
    return placed;
  }

  private static boolean isAtWork(Sample sample) {
    return !WorkerReport.INPUT.equals(sample.state) && !WorkerReport.OUTPUT.equals(sample.state);
  }

  private static double wallOf(List<Sample> samples) {
    return samples.stream().mapToDouble(sample -> sample.wall).sum();
  }
}
