package io.sparkflame.executor;

import io.sparkflame.model.Labels;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.CpuMeter;
import io.sparkflame.sampling.Sample;
import io.sparkflame.sampling.StackWalker;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;

/** One attempt of a task, from when it is first noticed until its time is settled. */
final class TrackedTask {
  final long id;
  final int stage;
  final long threadId;
  final long start = System.nanoTime();

  // Written by the task's thread.
  volatile Labels labels;
  volatile TaskContext context;
  volatile long endedAt;
  private volatile long totalWall;
  private volatile long totalCpu;
  private volatile boolean ended;

  /** Negative until the clock is started. */
  private volatile long cpuAtStart = -1;

  // Used by the sampler's thread alone.
  final CpuMeter meter = new CpuMeter(0);
  final List<WorkerLink> links = new ArrayList<>(0);
  List<?> listeners;
  int listenersSeen;
  boolean hidesWorkers;
  Long noticedEnd;
  Slice slice = new Slice(this, start);
  Sample lastSample;
  private long unseenWall;
  private long bookedWall;
  private long bookedCpu;

  TrackedTask(long id, int stage, long threadId, Labels labels) {
    this.id = id;
    this.stage = stage;
    this.threadId = threadId;
    this.labels = labels;
  }

  /** Called before the sampler can see the task, or else by the sampler. */
  TrackedTask startClock() {
    if (cpuAtStart < 0) {
      cpuAtStart = StackWalker.cpuNanos(threadId);
      meter.take(cpuAtStart);
    }
    return this;
  }

  /** Spark's own figures are the better ones: they include the time before the task was noticed. */
  void end(boolean succeeded) {
    TaskMetrics metrics = context == null ? null : context.taskMetrics();
    if (metrics != null && (succeeded || metrics.executorRunTime() > 0)) {
      totalWall = (metrics.executorRunTime() + metrics.executorDeserializeTime()) * 1_000_000;
      totalCpu = metrics.executorCpuTime() + metrics.executorDeserializeCpuTime();
    } else {
      totalWall = wall();
    }
    if (totalCpu == 0) {
      totalCpu = cpu();
    }
    context = null;
    endedAt = System.nanoTime();
    ended = true;
  }

  /** Without hooks: adds the time of tasks like this one that came and went unseen. */
  void standFor(long wallNanos) {
    totalCpu += totalWall == 0 ? 0 : (long) ((double) totalCpu * wallNanos / totalWall);
    totalWall += wallNanos;
    unseenWall += wallNanos;
  }

  /** A task is deserialised before any hook hears of it. */
  long earliest() {
    return ended ? Math.min(start, endedAt - lifetime()) : start;
  }

  boolean hasEnded() {
    return ended;
  }

  long wall() {
    return ended ? totalWall : System.nanoTime() - start;
  }

  /** Its own duration, whatever else it stands for. */
  long lifetime() {
    return wall() - unseenWall;
  }

  private long cpu() {
    if (ended) {
      return totalCpu;
    }
    return cpuAtStart < 0 ? 0 : StackWalker.cpuNanos(threadId) - cpuAtStart;
  }

  /** Gives the open slice the task's time that no earlier slice has, and opens the next. */
  Slice closeSlice(Window window, long now, boolean last) {
    Slice closed = slice;
    closed.window = window;
    closed.to = now;
    closed.last = last;
    closed.wall = Math.max(0, wall() - bookedWall);
    closed.cpu = Math.max(0, cpu() - bookedCpu);
    bookedWall += closed.wall;
    bookedCpu += closed.cpu;
    slice = new Slice(this, now);
    if (last) {
      noticedEnd = now;
      listeners = null;
    }
    return closed;
  }
}
