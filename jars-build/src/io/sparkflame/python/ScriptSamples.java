package io.sparkflame.python;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.Sample;
import java.io.IOException;
import java.nio.file.Paths;

/** The samples of the driver's Python script, which `sparkflame submit` arranges. */
public final class ScriptSamples {
  public static final String THREAD = "python script";

  private final Channel channel;
  private final Labels process;
  private final long windowMillis;

  public ScriptSamples(Settings settings, Labels process) {
    String folder = settings.internal("script");
    channel = folder == null ? null : new Channel(Paths.get(folder), THREAD);
    this.process = process;
    windowMillis = settings.windowMillis;
  }

  public synchronized Table take(boolean last) throws IOException {
    Table table = new Table();
    if (channel == null) {
      return table;
    }
    for (WorkerReport report : channel.read()) {
      long age = (System.nanoTime() - report.to + (report.to - report.from) / 2) / 1_000_000;
      Window window = Window.around(System.currentTimeMillis() - age, windowMillis);
      report.addTo(table.coverage, Counter.DRIVER_COST_US);
      // A wait for Spark is not the script's time: the JVM's threads and the tasks have it.
      report.samples.removeIf(sample -> WorkerReport.INPUT.equals(sample.state));
      for (Sample sample : report.samples) {
        String state = sample.isRunning() ? Sample.RUNNING : Sample.WAITING;
        Labels labels = process.with(Label.THREAD, THREAD).with(Label.STATE, state);
        Row row = table.at(window, sample.label(labels), sample.stack, sample.line);
        row.add(Metric.WALL, (long) sample.wall / 1000).add(Metric.CPU, (long) sample.cpu / 1000);
        row.add(Metric.MEMORY, (long) sample.memory).count += (long) sample.count;
      }
    }
    if (last) {
      channel.discardRead();
    }
    return table;
  }
}
