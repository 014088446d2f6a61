package io.sparkflame.sampling;

import io.sparkflame.model.Coverage;
import java.util.List;

/** A sampler outside Java, which needs no safepoint and whose events are fetched in batches. */
public interface Engine {
  /** Whose threads are sampled. Only tasks have their waits sampled too. */
  enum Target {
    TASKS,
    DRIVER,
    AGENT
  }

  /** Its message says what to do about it. */
  final class Unavailable extends Exception {
    private static final long serialVersionUID = 1;

    public Unavailable(String causeAndRemedy) {
      super(causeAndRemedy);
    }
  }

  long intervalNanos();

  /** How long after its moment an event may become known. */
  default long lagNanos() {
    return 0;
  }

  /** Asks for the thread's wall time, where that can be measured. CPU time is taken of all. */
  void follow(Thread thread) throws Exception;

  /** The events since the last call. What they cost outside this call goes into the coverage. */
  List<EngineEvent> drain(Coverage coverage) throws Exception;

  /** Stops sampling; what is left can still be drained. */
  void stop() throws Exception;

  /** Leaves nothing behind. */
  void close() throws Exception;
}
