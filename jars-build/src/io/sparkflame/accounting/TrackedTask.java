package io.sparkflame.accounting;

import io.sparkflame.model.Labels;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.CpuMeter;
import java.util.ArrayList;
import java.util.List;

/** One attempt of a task, from when it is first noticed until its time is settled. */
public class TrackedTask {
  public final long id;
  public final int stage;
  public final long threadId;
  public final long start;
  private final Clock clock;

  // Written by the task's thread.
  public volatile Labels labels;
  volatile long endedAt;
  private volatile long totalWall;
  private volatile long totalCpu;
  private volatile boolean ended;

  /** Negative until the clock is started. */
  private volatile long cpuAtStart = -1;

  // Used by the sampler's thread alone.
  public final CpuMeter meter = new CpuMeter(0);
  public final List<WorkerLink> links = new ArrayList<>(0);

  /** A short task may end before its workers are found, but other tasks of its stage tell. */
  public boolean usesPython;

  public Long noticedEnd;
  public Slice slice;
  private long bookedWall;
  private long bookedCpu;

  public TrackedTask(long id, int stage, long threadId, Labels labels, Clock clock) {
    this.id = id;
    this.stage = stage;
    this.threadId = threadId;
    this.labels = labels;
    this.clock = clock;
    start = clock.nanoTime();
    slice = new Slice(this, start);
  }

  /** Called before the sampler can see the task, or else by the sampler. */
  public void startClock() {
    if (cpuAtStart < 0) {
      cpuAtStart = clock.cpuNanos(threadId);
      meter.take(cpuAtStart);
    }
  }

  /** Takes its whole time, in nanoseconds. */
  public void end(long wall, long cpu) {
    totalWall = wall;
    totalCpu = cpu;
    endedAt = clock.nanoTime();
    ended = true;
  }

  /** A task is deserialised before any hook hears of it. */
  public long earliest() {
    return ended ? Math.min(start, endedAt - totalWall) : start;
  }

  public boolean hasEnded() {
    return ended;
  }

  public long wall() {
    return ended ? totalWall : clock.nanoTime() - start;
  }

  public long cpu() {
    if (ended) {
      return totalCpu;
    }
    return cpuAtStart < 0 ? 0 : clock.cpuNanos(threadId) - cpuAtStart;
  }

  /** Gives the open slice the task's time that no earlier slice has, and opens the next. */
  public Slice closeSlice(Window window, long now, boolean last) {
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
    }
    return closed;
  }
}
