package io.sparkflame.accounting;

import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Sample;
import java.util.ArrayList;
import java.util.List;

/** Recognises where a JVM stack deals with Python workers. */
public final class PythonWaits {
  private static final String READER =
      "org.apache.spark.api.python.BasePythonRunner$ReaderIterator.hasNext";

  private PythonWaits() {}

  /**
   * The stack up to each point where it asks a worker for results, outermost first. On Spark 4 a
   * thread feeds a worker from within that call, so chained workers nest.
   */
  public static List<Stack> readers(Stack stack) {
    List<Stack> readers = new ArrayList<>(1);
    for (int depth = 0; depth < stack.depth(); depth++) {
      if (stack.frame(depth).equals(READER)) {
        readers.add(stack.slice(0, depth + 1));
      }
    }
    return readers;
  }

  /** Whether the thread waits for its innermost worker, and not for that worker's input. */
  public static boolean isForWorker(Sample sample) {
    if (!Sample.WAITING.equals(sample.state)) {
      return false;
    }
    for (int depth = sample.stack.depth() - 1; depth >= 0; depth--) {
      String frame = sample.stack.frame(depth);
      if (frame.equals(READER)) {
        return true;
      }
      if (frame.endsWith("InputToPythonWorker")) {
        return false;
      }
    }
    return false;
  }

  /** Whether a feeding thread is ahead of its worker, and waits for room in the socket. */
  public static boolean isForRoom(Sample sample) {
    for (int depth = Math.max(0, sample.stack.depth() - 14);
        depth < sample.stack.depth();
        depth++) {
      String frame = sample.stack.frame(depth);
      if (frame.startsWith("java.net.Socket") && frame.endsWith("OutputStream.write")) {
        return true;
      }
    }
    return false;
  }
}
