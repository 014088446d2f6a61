package io.sparkflame.store;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.FollowedTasks;
import io.sparkflame.model.MemorySeries;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.model.WorkloadRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An immutable part of a profile: one file in the store. */
public final class Segment {
  /** The range of its writer's sequence that it covers; more than one number after compaction. */
  public final long first;

  public final long last;
  public final List<Row> rows;
  public final Coverage coverage;
  public final WorkloadRecords workload;
  public final MemorySeries memory;
  final FollowedTasks followed;

  /** Merging it again would cost stacks or telling tasks. */
  boolean isDense;

  /** When its newest window ends, in milliseconds since the epoch. */
  public final long end;

  /** Takes ownership of the table. The time stands in for the windows of a table with no rows. */
  public Segment(long first, long last, Table table, long time) {
    this.first = first;
    this.last = last;
    rows = new ArrayList<>(table.rows());
    coverage = table.coverage;
    workload = table.workload;
    memory = table.memory;
    followed = table.followed;
    end = rows.stream().mapToLong(row -> row.window.end).max().orElse(time);
  }

  public static Table merge(List<Segment> segments) {
    Table table = new Table();
    for (Segment segment : segments) {
      segment.rows.forEach(table::add);
      table.coverage.addAll(segment.coverage);
      table.workload.addAll(segment.workload);
      table.memory.points.addAll(segment.memory.points);
      table.followed.addAll(segment.followed);
    }
    return table;
  }

  long span() {
    return last - first + 1;
  }

  String fileName(String writer) {
    return String.format(Locale.ROOT, "%s-%08d-%08d.jsonl.gz", writer, first, last);
  }
}
