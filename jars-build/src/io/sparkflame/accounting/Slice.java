package io.sparkflame.accounting;

import io.sparkflame.model.Window;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A stretch of one task within one window: its measured time, and the samples that share it. */
public final class Slice {
  public final TrackedTask task;
  public final List<Sample> samples = new ArrayList<>(2);

  /** On Spark 3.5, the samples of the threads that feed Python workers, by slot. */
  public final Map<Integer, List<Sample>> feederSamples = new HashMap<>(0);

  /** Allocations and waits for locks, which are not scaled. */
  public final List<EngineEvent> events = new ArrayList<>(0);

  public TaskWorkers workers = new TaskWorkers();

  /** By {@link System#nanoTime}. */
  final long from;

  public long to;
  Window window;
  long wall;
  long cpu;

  /** Whether the task ended with this slice. */
  public boolean last;

  Slice(TrackedTask task, long from) {
    this.task = task;
    this.from = from;
  }

  /** When its thread stopped working for it, which is before the sampler noticed. */
  public long end() {
    long closed = window == null ? Long.MAX_VALUE : to;
    return task.hasEnded() ? Math.min(closed, task.endedAt) : closed;
  }
}
