package io.sparkflame.accounting;

import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CpuMeter;

/** The JVM's end of one of a task's Python workers. */
public final class WorkerLink {
  final long noticed;

  /** Zero on a Unix socket. */
  final int port;

  /** On Spark 3.5, the thread that runs the operators upstream of the worker; else null. */
  public final Thread feeder;

  public final CpuMeter feederMeter = new CpuMeter(0);
  public boolean feederWasSeen;

  /** The JVM frames under which the worker was last seen. */
  Stack caller;

  public WorkerLink(long noticed, int port, Thread feeder) {
    this.noticed = noticed;
    this.port = port;
    this.feeder = feeder;
  }
}
