package io.sparkflame.memory;

import io.sparkflame.util.ControlGroup;
import java.nio.file.Path;
import java.util.Comparator;

/** What a JVM and its Python processes may take together. */
public final class Limit {
  /** Zero if it is not known. */
  public final long bytes;

  /** Whether anything kills them past it. */
  public final boolean isEnforced;

  /** Null unless the limit is a control group's. */
  private final ControlGroup group;

  /**
   * Takes what Spark's settings reserve, whether Spark asks a cluster manager for that much, and
   * whether YARN holds this process to it. A far larger control group is not this process's own.
   */
  public Limit(Path root, long reserved, boolean isReserved, boolean isOnYarn) {
    group =
        ControlGroup.around(root).stream()
            .min(Comparator.comparingLong(each -> each.limit))
            .filter(each -> !isReserved || each.limit <= 2 * reserved)
            .orElse(null);
    bytes = group == null ? reserved : group.limit;
    isEnforced = group != null || isOnYarn;
  }

  /** YARN adds up resident sizes. A control group counts shared pages once, and no files. */
  long used(long resident) {
    return group == null ? resident : group.used();
  }
}
