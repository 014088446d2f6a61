package io.sparkflame.sampling;

import io.sparkflame.model.Stack;

/**
 * A frame of Spark's generated code carries its bytecode offset as far as the driver, which can
 * tell the expression from it. No offset is stored.
 */
public final class CodeOffsets {
  public static final String GENERATED =
      "org.apache.spark.sql.catalyst.expressions.GeneratedClass$";

  private CodeOffsets() {}

  public static String with(String frame, long offset) {
    return frame + '@' + offset;
  }

  /** Negative if the frame has none. */
  public static int of(String frame) {
    int mark = markIn(frame);
    return mark < 0 ? -1 : Integer.parseInt(frame.substring(mark + 1));
  }

  public static String without(String frame) {
    int mark = markIn(frame);
    return mark < 0 ? frame : frame.substring(0, mark);
  }

  public static Stack without(Stack stack) {
    String[] frames = new String[stack.depth()];
    boolean hadOne = false;
    for (int depth = 0; depth < frames.length; depth++) {
      frames[depth] = without(stack.frame(depth));
      hadOne |= frames[depth].length() != stack.frame(depth).length();
    }
    return hadOne ? new Stack(frames) : stack;
  }

  private static int markIn(String frame) {
    return frame.startsWith(GENERATED) ? frame.lastIndexOf('@') : -1;
  }
}
