package io.sparkflame.memory;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Table;
import io.sparkflame.util.Log;
import java.util.function.Supplier;

/** A watch that may be turned off, and whose failure costs nothing but its own figures. */
public final class Memory {
  private final Log log;
  private volatile MemoryWatch watch;
  private boolean isUrgent;

  public Memory(Settings settings, Supplier<MemoryWatch> start, Log log) {
    this.log = log;
    if (settings.followsMemory()) {
      log.guard("follow memory", () -> watch = start.get());
    }
  }

  public void add(WorkerReport report, Integer stage) {
    use(() -> watch.add(report, stage));
  }

  /** Call it often, from one thread. Tells whether a report is due at once. */
  public boolean isUrgent() {
    isUrgent = false;
    use(() -> isUrgent = watch.isUrgent());
    return isUrgent;
  }

  public void addTo(Table table, boolean isLast) {
    use(() -> watch.addTo(table, isLast));
  }

  private void use(Log.Action action) {
    if (watch != null) {
      log.guard("follow memory", action);
    }
  }
}
