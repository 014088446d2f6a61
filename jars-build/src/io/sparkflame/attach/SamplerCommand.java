package io.sparkflame.attach;

import io.sparkflame.wire.Message;
import io.sparkflame.wire.StandaloneMessages;
import java.util.HashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.Function;

/** What the driver asks of attached executors: one task of an RDD job for each. */
public final class SamplerCommand implements Function<String, byte[]> {

  private static final long serialVersionUID = 1;

  public enum Kind {
    START,
    COLLECT,
    STOP
  }

  public final Kind kind;

  /** A broadcast's id. It names the attachment, and samplers stop when it is gone. */
  public final long lease;

  public final HashMap<String, String> settings;
  public final int round;

  /** By executor, the last round whose data reached the driver. */
  public final HashMap<String, Integer> received;

  SamplerCommand(
      Kind kind,
      long lease,
      HashMap<String, String> settings,
      int round,
      HashMap<String, Integer> received) {
    this.kind = kind;
    this.lease = lease;
    this.settings = settings;
    this.round = round;
    this.received = received;
  }

  /** Spark runs a task elsewhere if its executor stays busy; it then brings back nothing. */
  @Override
  public byte[] call(String executor) throws Exception {
    boolean isThere = SparkEnv.get().executorId().equals(executor);
    return isThere ? AttachedExecutor.serve(this) : StandaloneMessages.pack(new Message());
  }
}
