package io.sparkflame.model;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Rows being added up, with their coverage. Not thread-safe. */
public final class Table {
  public final Coverage coverage = new Coverage();
  public final WorkloadRecords workload = new WorkloadRecords();
  public final MemorySeries memory = new MemorySeries();
  public final FollowedTasks followed = new FollowedTasks();

  private Map<Row, Row> rows = new HashMap<>();

  /** The row for that key, to add values to. */
  public Row at(Window window, Labels labels, Stack stack, int line) {
    Row key = new Row(window, labels, stack, line);
    Row known = rows.putIfAbsent(key, key);
    return known == null ? key : known;
  }

  public void add(Row row) {
    at(row.window, row.labels, row.stack, row.line).add(row);
  }

  public void addAll(Table other) {
    other.rows().forEach(this::add);
    addAllButRows(other);
  }

  public void addAllButRows(Table other) {
    coverage.addAll(other.coverage);
    workload.addAll(other.workload);
    memory.points.addAll(other.memory.points);
    followed.addAll(other.followed);
  }

  /** Moves each row to another stack. Should the function fail, the table stays as it was. */
  public void restack(Function<Row, Stack> stackOf) {
    move(row -> new Row(row.window, row.labels, stackOf.apply(row), row.line));
  }

  /** The same for any part of a row's key. */
  public void move(Function<Row, Row> keyOf) {
    Table moved = new Table();
    for (Row row : rows()) {
      Row key = keyOf.apply(row);
      moved.at(key.window, key.labels, key.stack, key.line).add(row);
    }
    rows = moved.rows;
  }

  public Collection<Row> rows() {
    return rows.keySet();
  }

  public int size() {
    return rows.size();
  }

  public boolean isEmpty() {
    return rows.isEmpty() && coverage.isEmpty() && workload.isEmpty() && memory.points.isEmpty();
  }

  /** Hands the rows over, and keeps the coverage. */
  Collection<Row> takeRows() {
    Collection<Row> taken = rows();
    rows = new HashMap<>();
    return taken;
  }
}
