package io.sparkflame.workload;

import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.redaction.Redactor;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.scheduler.TaskInfo;

/** Keeps the failures that a lack of memory may explain. Not thread-safe. */
final class Failures {
  private static final int MAX_PER_HOUR = 100;
  private static final long HOUR_MILLIS = 3_600_000;
  private static final int MAX_PER_STAGE = 8;

  private final MemoryErrors errors;
  private final long pythonLimit;
  private final Set<String> lostExecutors = new HashSet<>();
  private int count;
  private long hour;

  Failures(Redactor redactor, long pythonLimit) {
    this.pythonLimit = pythonLimit;
    errors = new MemoryErrors(redactor);
  }

  /** Takes Spark's whole text, with its stack trace. */
  void ofTask(StageRun stage, TaskInfo task, String text, WorkloadRecords records) {
    if (!hasRoom(task.finishTime()) || stage.keptFailures >= MAX_PER_STAGE) {
      return;
    }
    Map<String, Object> json = errors.read(text);
    // All of a lost executor's tasks fail with the same words.
    if (json != null
        && (!text.startsWith(MemoryErrors.LOST) || lostExecutors.add(task.executorId()))) {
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
    Map<String, Object> json =
        !hasRoom(query.end) || text.contains("stage failure") ? null : errors.read(text);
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

  private boolean hasRoom(long now) {
    if (now - hour > HOUR_MILLIS) {
      hour = now;
      count = 0;
      lostExecutors.clear();
    }
    return count < MAX_PER_HOUR;
  }
}
