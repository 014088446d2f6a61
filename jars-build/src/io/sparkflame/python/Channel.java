package io.sparkflame.python;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.util.LineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the reports that Python processes leave in a folder. Not thread-safe. */
public final class Channel {
  /** Only this user may enter it. */
  public final Path folder;

  private final ReportLine lines;
  private final LineFile file;

  /** The thread is the label that the samples get. */
  public Channel(Path folder, String thread) {
    this.folder = folder;
    lines = new ReportLine(thread);
    file = new LineFile(folder);
  }

  /** The reports that were completed since the last call. */
  public List<WorkerReport> read() throws IOException {
    List<WorkerReport> reports = new ArrayList<>();
    file.read(line -> reports.add(lines.parse(line)));
    return reports;
  }

  /** Deletes what was read, so that the script's next session does not count it again. */
  public void discardRead() throws IOException {
    file.delete();
  }

  /** Removes the folder, which tells the writers to stop. */
  public void close() throws IOException {
    Path closed = folder.resolveSibling(folder.getFileName() + ".closed");
    if (Files.exists(folder)) {
      Files.move(folder, closed);
      new LineFile(closed).delete();
      Files.delete(closed);
    }
  }
}
