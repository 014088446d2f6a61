package io.sparkflame.python;

import io.sparkflame.accounting.WorkerReport;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** Reads the file that Python processes append their reports to. Not thread-safe. */
public final class Channel {
  private static final long ROTATE_BYTES = 1 << 20;

  /** Only this user may enter it. */
  public final Path folder;

  private final ReportLine lines;
  private final Path current;
  private final Path rotated;

  private long offset;
  private long rotatedOffset = -1;

  /** The thread is the label that the samples get. */
  public Channel(Path folder, String thread) {
    this.folder = folder;
    lines = new ReportLine(thread);
    current = folder.resolve("reports");
    rotated = folder.resolve("reports.old");
  }

  /** The reports that were completed since the last call. */
  public List<WorkerReport> read() throws IOException {
    List<WorkerReport> reports = new ArrayList<>();
    // A writer that had the file open when it was renamed has long finished by now.
    if (rotatedOffset >= 0) {
      readFrom(rotated, rotatedOffset, reports);
      Files.deleteIfExists(rotated);
      rotatedOffset = -1;
    }
    offset = readFrom(current, offset, reports);
    if (offset > ROTATE_BYTES) {
      Files.move(current, rotated, StandardCopyOption.ATOMIC_MOVE);
      rotatedOffset = offset;
      offset = 0;
    }
    return reports;
  }

  /** Deletes what was read, so that the script's next session does not count it again. */
  public void discardRead() throws IOException {
    Files.deleteIfExists(current);
    Files.deleteIfExists(rotated);
  }

  /** Removes the folder, which tells the writers to stop. */
  public void close() throws IOException {
    Path closed = folder.resolveSibling(folder.getFileName() + ".closed");
    if (Files.exists(folder)) {
      Files.move(folder, closed);
      Files.deleteIfExists(closed.resolve(current.getFileName()));
      Files.deleteIfExists(closed.resolve(rotated.getFileName()));
      Files.delete(closed);
    }
  }

  private long readFrom(Path path, long start, List<WorkerReport> reports) throws IOException {
    long length = path.toFile().length();
    if (length <= start) {
      return Math.min(start, length);
    }
    byte[] bytes = new byte[(int) (length - start)];
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(start);
      file.readFully(bytes);
    }
    int lineStart = 0;
    for (int index = 0; index < bytes.length; index++) {
      if (bytes[index] == '\n') {
        String line = new String(bytes, lineStart, index - lineStart, StandardCharsets.UTF_8);
        if (line.endsWith("\t.")) {
          reports.add(lines.parse(line));
        }
        lineStart = index + 1;
      }
    }
    return start + lineStart;
  }
}
