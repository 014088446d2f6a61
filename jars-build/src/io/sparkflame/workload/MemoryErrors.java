package io.sparkflame.workload;

import io.sparkflame.redaction.Redactor;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads Spark's error texts, for the failures that a lack of memory may explain. */
public final class MemoryErrors {
  static final String LOST = "ExecutorLostFailure";

  private static final int MAX_ERROR = 400;
  private static final int MAX_FRAMES = 24;
  private static final int MAX_FRAME = 200;

  /** Lines of code in a traceback are indented, and may hold any words. */
  private static final Pattern CAUSE =
      Pattern.compile(
          "(?m)^(?=\\S).*?(MemoryError|OutOfMemory|bad_alloc|Cannot allocate memory"
              + "|Not enough memory|worker exited unexpectedly|failed to map segment"
              + "|can't start new thread).*");

  /** Kubernetes gives its reason in many lines. */
  private static final Pattern LOSS =
      Pattern.compile(
          "(?m)^\\s*(ExecutorLostFailure|The executor with id|The API gave the following"
              + " (brief|mes)|termination reason).*");

  private static final Pattern PYTHON_FRAME =
      Pattern.compile("(?m)^ +File \"(.+)\", line (\\d+), in (.+)");
  private static final Pattern JVM_FRAME =
      Pattern.compile("(?m)^\\tat (?:\\S*/)?([^\\s/(]+)\\(([^()\\s]+:\\d+)\\)");
  private static final Pattern INSTALLED =
      Pattern.compile(".*(/(site|dist)-packages|\\.zip|/lib/python3[\\d.]*)/|.*/(?=pyspark/)");

  private final Redactor redactor;

  public MemoryErrors(Redactor redactor) {
    this.redactor = redactor;
  }

  /** Its error and its frames; null for any other failure. */
  public Map<String, Object> read(String text) {
    return text.startsWith(LOST) ? readLoss(text) : readThrown(text);
  }

  /** An executor that was taken away is no such failure. */
  private Map<String, Object> readLoss(String text) {
    if (text.contains("unrelated to the running tasks")) {
      return null;
    }
    StringJoiner error = new StringJoiner(" ");
    for (Matcher line = LOSS.matcher(text); line.find(); ) {
      error.add(line.group().trim().replace("The API gave the following ", ""));
    }
    String told = redactor.apply(error.toString(), 2 * MAX_ERROR);
    return Json.object("error", told, "frames", Collections.emptyList());
  }

  private Map<String, Object> readThrown(String text) {
    String error = null;
    for (Matcher cause = CAUSE.matcher(text); cause.find(); ) {
      error = cause.group();
    }
    if (error == null) {
      return null;
    }
    return Json.object("error", redactor.apply(error, MAX_ERROR), "frames", framesIn(text, error));
  }

  /** The innermost first, each with the line that ran. */
  private List<String> framesIn(String text, String error) {
    List<String> frames = new ArrayList<>();
    int end = text.lastIndexOf(error);
    // An error may have been raised while another was handled.
    String traceback = text.substring(Math.max(0, text.lastIndexOf("Traceback (most", end)), end);
    for (Matcher frame = PYTHON_FRAME.matcher(traceback); frame.find(); ) {
      Matcher folder = INSTALLED.matcher(frame.group(1));
      int from = folder.lookingAt() ? folder.end() : frame.group(1).lastIndexOf('/') + 1;
      String file =
          frame.group(1).contains("/ipykernel_") ? "<cell>" : frame.group(1).substring(from);
      frames.add(frame.group(3) + " (" + file + ":" + frame.group(2) + ")");
    }
    Collections.reverse(frames);
    if (frames.isEmpty()) {
      Matcher frame = JVM_FRAME.matcher(text.substring(end));
      while (frame.find()) {
        frames.add(frame.group(1) + " (" + frame.group(2) + ")");
      }
    }
    return frames.stream()
        .limit(MAX_FRAMES)
        .map(frame -> redactor.apply(frame, MAX_FRAME))
        .collect(Collectors.toList());
  }
}
