package io.sparkflame.sampling;

import io.sparkflame.model.Stack;

/**
 * Marks the line that logs, since a method's name does not say which of its messages is expensive.
 */
public final class LogCalls {
  private static final String[] LOGGERS = {
    "org.apache.logging.",
    "org.apache.log4j.",
    "org.slf4j.",
    "ch.qos.logback.",
    "org.apache.commons.logging.",
    "java.util.logging.",
    "org.apache.spark.internal.Logging."
  };

  private LogCalls() {}

  public static Stack withLine(Stack stack, java.util.function.IntUnaryOperator lineAtDepth) {
    int entry = 0;
    while (entry < stack.depth() && !isLogger(stack.frame(entry))) {
      entry++;
    }
    if (entry == stack.depth()) {
      return stack;
    }
    // Scala copies a trait's logInfo and the like into each class that logs.
    while (entry > 0
        && stack.frame(entry - 1).matches(".*\\.log(Trace|Debug|Info|Warning|Error)")) {
      entry--;
    }
    int line = entry == 0 ? 0 : lineAtDepth.applyAsInt(entry - 1);
    return line <= 0
        ? stack
        : stack
            .slice(0, entry)
            .then(new Stack("[line " + line + "]"))
            .then(stack.slice(entry, stack.depth()));
  }

  private static boolean isLogger(String frame) {
    for (String logger : LOGGERS) {
      if (frame.startsWith(logger)) {
        return true;
      }
    }
    return false;
  }
}
