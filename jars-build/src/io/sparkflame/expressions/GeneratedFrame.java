package io.sparkflame.expressions;

import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CodeOffsets;

/** What a stack tells of one of its frames of generated code. */
public final class GeneratedFrame {
  private static final int CALLERS = 3;

  /** Such as SpecificPredicate; for an inner class, the one around it. */
  public final String className;

  /** The frame without its package and its offset. */
  final String method;

  /** Its bytecode offset; negative if the sampler gives none. */
  final int offset;

  /** The Java method that it calls; null in a leaf, or where the JVM itself is at work. */
  final String callee;

  /** A hash of the last frames before the stack entered this class. */
  final int callers;

  private GeneratedFrame(Stack stack, int depth) {
    method = CodeOffsets.without(stack.frame(depth)).substring(CodeOffsets.GENERATED.length());
    offset = CodeOffsets.of(stack.frame(depth));
    className = classAt(stack.frame(depth));
    boolean isLeaf = depth + 1 == stack.depth();
    callee = isLeaf ? null : calledName(CodeOffsets.without(stack.frame(depth + 1)));
    int entry = depth;
    while (entry > 0 && className.equals(classAt(stack.frame(entry - 1)))) {
      entry--;
    }
    callers = stack.slice(Math.max(0, entry - CALLERS), entry).hashCode();
  }

  /** Null if that frame is not generated code. */
  public static GeneratedFrame at(Stack stack, int depth) {
    return classAt(stack.frame(depth)) == null ? null : new GeneratedFrame(stack, depth);
  }

  /** Null if the frame is not generated code. */
  public static String classAt(String frame) {
    if (!frame.startsWith(CodeOffsets.GENERATED)) {
      return null;
    }
    int end = CodeOffsets.GENERATED.length();
    while (end < frame.length() && frame.charAt(end) != '.' && frame.charAt(end) != '$') {
      end++;
    }
    return frame.substring(CodeOffsets.GENERATED.length(), end);
  }

  private static String calledName(String frame) {
    int dot = frame.lastIndexOf('.');
    String name = frame.substring(dot + 1);
    boolean isJava = frame.indexOf('.') < dot && !frame.contains(":") && !frame.startsWith("[");
    return isJava && !name.equals("loadClass") && !name.equals("<clinit>") ? name : null;
  }
}
