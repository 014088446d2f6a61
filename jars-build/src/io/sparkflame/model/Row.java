package io.sparkflame.model;

/** The values of one stack in one window under one set of labels. Equality ignores the values. */
public final class Row {
  public final Window window;
  public final Labels labels;
  public final Stack stack;

  /** The line that was running in a Python leaf; zero elsewhere. */
  public final int line;

  /** How many samples the values rest on. */
  public long count;

  private long wall;
  private long cpu;
  private long alloc;
  private long lock;
  private long memory;

  public Row(Window window, Labels labels, Stack stack, int line) {
    this.window = window;
    this.labels = labels;
    this.stack = stack;
    this.line = line;
  }

  public long get(Metric metric) {
    switch (metric) {
      case WALL:
        return wall;
      case CPU:
        return cpu;
      case ALLOC:
        return alloc;
      case MEMORY:
        return memory;
      default:
        return lock;
    }
  }

  public Row add(Metric metric, long amount) {
    switch (metric) {
      case WALL:
        wall += amount;
        break;
      case CPU:
        cpu += amount;
        break;
      case ALLOC:
        alloc += amount;
        break;
      case MEMORY:
        memory += amount;
        break;
      default:
        lock += amount;
    }
    return this;
  }

  /** Adds the other row's values to this one's. */
  public Row add(Row other) {
    count += other.count;
    wall += other.wall;
    cpu += other.cpu;
    alloc += other.alloc;
    lock += other.lock;
    memory += other.memory;
    return this;
  }

  /** The time that the row stands for, to rank it where something must give. */
  public long weight() {
    return Math.max(wall, Math.max(cpu, lock));
  }

  @Override
  public int hashCode() {
    // Ids in labels differ by small steps, which a small multiplier would make collide.
    return ((window.hashCode() * 0x01000193 + labels.hashCode()) * 0x01000193 + stack.hashCode())
            * 31
        + line;
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof Row)) {
      return false;
    }
    Row row = (Row) other;
    return line == row.line
        && window.equals(row.window)
        && labels.equals(row.labels)
        && stack.equals(row.stack);
  }
}
