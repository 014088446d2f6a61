package io.sparkflame.executor;

import io.sparkflame.model.Window;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.List;

/** A stretch of one task within one window: its measured time, and the samples that share it. */
final class Slice {
  final TrackedTask task;
  final List<Sample> samples = new ArrayList<>(2);

  /** By {@link System#nanoTime}. */
  final long from;

  long to;
  Window window;
  long wall;
  long cpu;

  /** Whether the task ended with this slice. */
  boolean last;

  Slice(TrackedTask task, long from) {
    this.task = task;
    this.from = from;
  }
}
