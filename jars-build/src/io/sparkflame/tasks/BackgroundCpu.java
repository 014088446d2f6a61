package io.sparkflame.tasks;

import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import java.util.regex.Pattern;

/** Says when much work is done outside the tasks' own threads, where wall time does not show it. */
final class BackgroundCpu {
  private static final Pattern JVMS_OWN =
      Pattern.compile("GC|G1|Z[A-Z]|Shenandoah|VM |C[12] Compiler|Sweeper|Service Thread");
  private static final double NOTABLE_SHARE = 0.2;
  private static final long NOTABLE_MICROS = 5_000_000;

  private long taskMicros;
  private long backgroundMicros;

  void check(Table table) {
    taskMicros += table.coverage.get(Counter.TASK_US);
    for (Row row : table.rows()) {
      if (row.labels.get(Label.STAGE) == null
          && !JVMS_OWN.matcher(row.labels.get(Label.THREAD)).lookingAt()) {
        backgroundMicros += row.get(Metric.CPU);
      }
    }
    if (backgroundMicros > Math.max(NOTABLE_MICROS, NOTABLE_SHARE * taskMicros)) {
      table.coverage.note(
          "threads outside the tasks, such as a state store's or a native engine's, used much CPU"
              + " time; see it with --metric cpu --by thread");
    }
  }
}
