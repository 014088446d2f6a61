package io.sparkflame.spark;

/** The Spark jobs that the profiler itself runs, to reach executors that have no plugin. */
public final class OwnJobs {
  /** The local property that marks them. */
  public static final String PROPERTY = "sparkflame.ownJob";

  private OwnJobs() {}
}
