package io.sparkflame.spark;

/**
 * Spark's threads that run tasks or feed their Python workers. In local mode the driver has them.
 */
public final class TaskThreads {
  private TaskThreads() {}

  /** Also takes a name as the kernel has it, cut to 15 characters. */
  public static boolean matches(String name) {
    return name.startsWith("Executor task ") || name.startsWith("stdout writer ");
  }
}
