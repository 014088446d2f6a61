package io.sparkflame.workload;

import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sources.ScriptLines;
import io.sparkflame.spark.StreamEvent;
import io.sparkflame.util.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** The streaming queries, and the progress of their batches. Not thread-safe. */
final class Streams {
  private static final int MAX_STREAMS = 500;
  private static final int MAX_NAME = 200;

  private static final class Stream {
    long start;
    long triggerMillis;
    long starter;

    /** The line that started it; null until a job has shown its thread. */
    ScriptLines.Moment line;
  }

  private final Map<String, Stream> byId = new LinkedHashMap<>();
  private final Redactor redactor;
  private long batches;

  Streams(Redactor redactor) {
    this.redactor = redactor;
  }

  void follow(StreamEvent event, WorkloadRecords records) throws ReflectiveOperationException {
    String id = event.id().toString();
    if (event.isStart) {
      byId.remove(id);
      stream(id).start = event.epochMillis();
    }
    Stream stream = stream(id);
    stream.triggerMillis = stream.triggerMillis > 0 ? stream.triggerMillis : event.triggerMillis();
    // An idle stream reports too, with no step that processes data.
    if (event.isStart || !event.millis().containsKey("addBatch")) {
      return;
    }
    Map<String, Object> steps = new TreeMap<>();
    event.millis().forEach((step, millis) -> steps.put(step, millis * 1000));
    long start = event.epochMillis() * 1000;
    long micros = (Long) steps.remove("triggerExecution");
    Map<String, Object> json = Json.object("id", ++batches, "stream", id, "batch", event.batch());
    json.put("name", redactor.apply(event.name(), MAX_NAME));
    json.put("source", stream.line == null ? null : stream.line.source);
    json.put("start", start);
    json.put("end", start + micros);
    json.put("trigger_us", stream.triggerMillis * 1000);
    json.put("rows", event.rows());
    json.put("state_rows", event.stateRows());
    json.put("steps", steps);
    records.put(WorkloadRecords.Kind.BATCHES, batches, micros, json);
  }

  /**
   * A stream's jobs inherit the properties of the thread that started it, which has moved on. Under
   * foreachBatch they have those of the thread that runs the function.
   */
  ScriptLines.Moment lineOf(String id, long thread, long queryStart) {
    Stream stream = stream(id);
    if (stream.line == null) {
      ScriptLines.Moment start = ScriptLines.OF_JVM.at(thread, stream.start);
      stream.line = start.source == null ? null : start;
      stream.starter = thread;
    }
    boolean isStarter = stream.line != null && thread == stream.starter;
    return isStarter ? stream.line : ScriptLines.OF_JVM.at(thread, queryStart);
  }

  private Stream stream(String id) {
    if (byId.size() >= MAX_STREAMS && !byId.containsKey(id)) {
      byId.remove(byId.keySet().iterator().next());
    }
    return byId.computeIfAbsent(id, key -> new Stream());
  }
}
