package io.sparkflame.tasks;

import io.sparkflame.accounting.Slice;
import io.sparkflame.model.Table;
import java.util.Collection;
import java.util.List;

/** A way of finding out where tasks are. Whichever runs, all that follows is the same. */
interface TaskProbe {

  long intervalNanos();

  /** How long after a slice has closed its samples may still come. */
  default long lagNanos() {
    return 0;
  }

  /** Called on a task's thread, as the task starts. */
  default void taskStarted() throws Exception {}

  long nanosUntilDue();

  void tick(Collection<SparkTask> tasks) throws Exception;

  /** Brings these slices up to date. Samples of other threads go into the table. */
  void fill(List<Slice> slices, Table others, boolean isLast);
}
