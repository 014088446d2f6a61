package io.sparkflame.workload;

import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.scheduler.TaskInfo;

/** Keeps the failures that a lack of memory may explain. Not thread-safe. */
final class Failures {
  private static final int MAX_FAILURES = 200;
  private static final int MAX_PER_STAGE = 8;
  private static final int MAX_ERROR = 400;
  private static final int MAX_FRAMES = 24;

  /** Lines of code in a traceback are indented, and may hold any words. */
  private static final Pattern CAUSE =
      Pattern.compile(
          "(?m)^(?=\\S).*?(MemoryError|OutOfMemory|bad_alloc|Cannot allocate memory"
              + "|Not enough memory|worker exited unexpectedly|ExecutorLostFailure).*");

  private static final Pattern PYTHON_FRAME =
      Pattern.compile("(?m)^ +File \"(.+)\", line (\\d+), in (.+)");
  private static final Pattern JVM_FRAME =
      Pattern.compile("(?m)^\\tat (?:\\S*/)?([^\\s/(]+)\\(([^()\\s]+:\\d+)\\)");
  private static final Pattern INSTALLED =
      Pattern.compile(".*(/(site|dist)-packages|\\.zip|/lib/python3[\\d.]*)/|.*/(?=pyspark/)");

  private final Redactor redactor;
  private final long pythonLimit;
  private int count;

  Failures(Redactor redactor, long pythonLimit) {
    this.pythonLimit = pythonLimit;
    this.redactor = redactor;
  }

  /** Takes Spark's whole text, with its stack trace. */
  void ofTask(StageRun stage, TaskInfo task, String text, WorkloadRecords records) {
    Map<String, Object> json = stage.keptFailures < MAX_PER_STAGE ? read(text) : null;
    if (json != null) {
      stage.keptFailures++;
      json.put("task", task.taskId());
      json.put("stage", stage.id);
      json.put("executor", task.executorId());
      json.put("pyspark_bytes", pythonLimit);
      keep(task.taskId(), json, task.launchTime(), task.finishTime(), records);
    }
  }

  /** A query that failed in the driver itself, and not in a task. */
  void ofQuery(QueryRun query, String text, WorkloadRecords records) {
    Map<String, Object> json = text.contains("stage failure") ? null : read(text);
    if (json != null) {
      json.put("query", query.id);
      json.put("source", query.source);
      keep(-1 - query.id, json, query.start, query.end, records);
    }
  }

  private void keep(
      long id, Map<String, Object> json, long start, long end, WorkloadRecords records) {
    count++;
    json.put("id", id);
    json.put("start", start * 1000);
    json.put("end", Math.max(start, end) * 1000);
    records.put(WorkloadRecords.Kind.FAILURES, id, Long.MAX_VALUE, json);
  }

  private Map<String, Object> read(String text) {
    String error = null;
    for (Matcher cause = CAUSE.matcher(text); count < MAX_FAILURES && cause.find(); ) {
      error = cause.group();
    }
    if (error == null) {
      return null;
    }
    return Json.object("error", redactor.apply(error, MAX_ERROR), "frames", framesIn(text, error));
  }

  /** The innermost first, each with the line that ran. */
  private static List<String> framesIn(String text, String error) {
    List<String> frames = new ArrayList<>();
    for (Matcher frame = PYTHON_FRAME.matcher(text); frame.find(); ) {
      Matcher folder = INSTALLED.matcher(frame.group(1));
      int from = folder.lookingAt() ? folder.end() : frame.group(1).lastIndexOf('/') + 1;
      String file =
          frame.group(1).contains("/ipykernel_") ? "<cell>" : frame.group(1).substring(from);
      frames.add(frame.group(3) + " (" + file + ":" + frame.group(2) + ")");
    }
    Collections.reverse(frames);
    if (frames.isEmpty()) {
      Matcher frame = JVM_FRAME.matcher(text.substring(text.lastIndexOf(error)));
      while (frame.find()) {
        frames.add(frame.group(1) + " (" + frame.group(2) + ")");
      }
    }
    return frames.subList(0, Math.min(MAX_FRAMES, frames.size()));
  }
}
