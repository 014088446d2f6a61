package io.sparkflame.workload;

import io.sparkflame.expressions.Unmapped;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.spark.LiveQuery;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Maps the code that takes the most time, on a thread of its own and within a budget. The thread
 * lives only while there is something to map or a plan to let go of.
 */
final class ExpressionMapper {
  /** With fewer samples than this makes, names would tell little. */
  static final long HOT_MICROS = 100_000;

  /** The first class loads and warms up much of Spark, whatever the job's length. */
  private static final long FIRST_CREDIT_NANOS = 3_000_000_000L;

  private static final long MAX_CREDIT_NANOS = 20_000_000_000L;
  private static final long NANOS_PER_NODE = 250_000;

  /** Executors report every two seconds, or later when the driver has asked them to slow down. */
  private static final long HOLD_NANOS = 8_000_000_000L;

  private static final int MAX_HELD = 100;
  private static final int MAX_WAITING = 1000;
  private static final String OVER_BUDGET = "naming them would have cost more than the budget";
  private static final String GONE = "the query's plan was no longer at hand";

  private final Redactor redactor;
  private final Log log;
  private final double share;
  private final Set<CodeUnit> waiting = new HashSet<>();
  private final Map<QueryRun, Held> ended = new LinkedHashMap<>();
  private long creditNanos = FIRST_CREDIT_NANOS;
  private long costNanos;
  private boolean hasThread;

  /** Whether the thread has yet to find that there is nothing more it can map. */
  private boolean isBusy;

  private static final class Held {
    final long since = System.nanoTime();
    final LiveQuery query;

    Held(LiveQuery query) {
      this.query = query;
    }
  }

  /** Takes the share of the tasks' time that it may use. */
  ExpressionMapper(Redactor redactor, double share, Log log) {
    this.redactor = redactor;
    this.share = share;
    this.log = log;
  }

  synchronized void earn(long taskMicros) {
    creditNanos = Math.min(MAX_CREDIT_NANOS, creditNanos + (long) (taskMicros * 1000 * share));
  }

  synchronized void request(CodeUnit unit) {
    if (!unit.isMapped && unit.micros >= HOT_MICROS && waiting.size() < MAX_WAITING) {
      // What was too dear may not be so now; any other problem stays.
      if ((unit.problem == null || unit.problem.equals(OVER_BUDGET)) && waiting.add(unit)) {
        wake();
      }
    }
  }

  /** Its last samples are still on their way. */
  synchronized void holdAfterEnd(QueryRun query, LiveQuery live) {
    ended.put(query, new Held(live));
    if (ended.size() > MAX_HELD) {
      ended.remove(ended.keySet().iterator().next());
    }
    wake();
  }

  /** No more samples will come, so the plans are let go and the thread can end. */
  synchronized void release() {
    ended.clear();
    notifyAll();
  }

  /** Waits until all that has been asked for is mapped or given up. */
  synchronized void await(long millis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (isBusy && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** The CPU time that it has used since the last call. */
  synchronized long takeCostNanos() {
    long cost = costNanos;
    costNanos = 0;
    return cost;
  }

  private void wake() {
    isBusy = true;
    notifyAll();
    if (!hasThread) {
      Threads.start("expressions", log, this::work);
      hasThread = true;
    }
  }

  private void work() throws InterruptedException {
    boolean hasEndedWell = false;
    try {
      mapAll();
      hasEndedWell = true;
    } finally {
      if (!hasEndedWell) {
        giveUp();
      }
    }
  }

  /** Nobody may wait for a thread that has died, as from a lack of memory. */
  private synchronized void giveUp() {
    waiting.forEach(unit -> unit.problem = "the thread that names them failed");
    waiting.clear();
    ended.clear();
    hasThread = false;
    isBusy = false;
    notifyAll();
  }

  private void mapAll() throws InterruptedException {
    for (CodeUnit unit = next(); unit != null; unit = next()) {
      long before = CpuClocks.ownNanos();
      try {
        map(unit);
      } catch (Exception | LinkageError | StackOverflowError | AssertionError failure) {
        Throwable cause = failure.getCause() instanceof Unmapped ? failure.getCause() : failure;
        // Spark's message may quote the code, and so the job's values.
        unit.problem =
            cause instanceof Unmapped
                ? cause.getMessage()
                : "making the code again failed with " + Log.describe(cause).split(":")[0];
      }
      done(unit, CpuClocks.ownNanos() - before);
    }
  }

  /** Null when the thread is to end. */
  private synchronized CodeUnit next() throws InterruptedException {
    while (true) {
      ended.values().removeIf(held -> System.nanoTime() - held.since > HOLD_NANOS);
      if (!waiting.isEmpty()) {
        return waiting.stream().max(Comparator.comparingLong(unit -> unit.micros)).get();
      }
      isBusy = false;
      notifyAll();
      if (ended.isEmpty()) {
        hasThread = false;
        return null;
      }
      wait(1000);
    }
  }

  private synchronized void done(CodeUnit unit, long nanos) {
    waiting.remove(unit);
    creditNanos -= nanos;
    costNanos += nanos;
  }

  private void map(CodeUnit unit) throws Exception {
    afford(0);
    for (QueryRun query : unit.queries) {
      LiveQuery live = live(query);
      UnitMapping mapping =
          live == null ? null : UnitMapping.of(unit, live, query.lineage, redactor);
      if (mapping != null) {
        afford(mapping.size() * NANOS_PER_NODE);
        mapping.run();
        unit.problem = null;
        unit.isMapped = true;
        return;
      }
    }
    throw new Unmapped(unit.problem == null ? GONE : unit.problem);
  }

  private synchronized void afford(long nanos) {
    if (creditNanos <= nanos) {
      throw new Unmapped(OVER_BUDGET);
    }
  }

  private synchronized LiveQuery live(QueryRun query) throws InterruptedException {
    LiveQuery running = LiveQuery.running(query.id);
    // Spark forgets a query a moment before its listeners hear of the end.
    for (int tries = 0; running == null && query.end == 0 && tries < 10; tries++) {
      wait(50);
    }
    return running == null && ended.containsKey(query) ? ended.get(query).query : running;
  }
}
