package io.sparkflame.executor;

import io.sparkflame.model.Table;
import java.util.Collection;
import java.util.List;

/** A way of finding out where tasks are. Whichever runs, all that follows is the same. */
interface TaskProbe {
  String sampler();

  long intervalNanos();

  /** How long after a slice has closed its samples may still come. */
  default long lagNanos() {
    return 0;
  }

  long nanosUntilDue();

  void tick(Collection<TrackedTask> tasks) throws Exception;

  /** Brings these slices up to date. Samples of other threads go into the table. */
  void fill(List<Slice> slices, Table others, boolean isLast) throws Exception;

  void close() throws Exception;
}
