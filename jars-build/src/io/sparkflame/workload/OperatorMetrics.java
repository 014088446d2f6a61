package io.sparkflame.workload;

import io.sparkflame.util.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The values of one query's SQL metrics, by their accumulators' ids. */
final class OperatorMetrics {
  private static final int MAX_VALUES = 20_000;

  /** Spark's names for the metrics that are stored, and ours. */
  static final Map<String, Object> STORED =
      Json.object(
          "number of output rows", "rows",
          "shuffle records written", "rows",
          "number of files read", "files_read",
          "size of files read", "bytes_read",
          "number of written files", "files_written",
          "written output", "bytes_written",
          "shuffle bytes written", "bytes_written",
          "spill size", "spilled_bytes");

  private final Map<Long, Long> values = new HashMap<>();

  /** Takes totals so far, so a later value replaces an earlier one. */
  void update(Map<Long, Long> totals) {
    if (values.size() < MAX_VALUES) {
      values.putAll(totals);
    }
  }

  Map<String, Object> of(Operator operator) {
    Map<String, Object> json = new TreeMap<>();
    operator.metrics.forEach(
        (id, name) -> {
          if (values.getOrDefault(id, 0L) > 0) {
            json.put(name, values.get(id));
          }
        });
    return json;
  }
}
