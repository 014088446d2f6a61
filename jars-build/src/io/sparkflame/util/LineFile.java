package io.sparkflame.util;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;

/** Reads the file that worker/channel.py appends to, and keeps it small. Not thread-safe. */
public final class LineFile {
  private static final long ROTATE_BYTES = 1 << 20;

  private final Path current;
  private final Path rotated;

  private long offset;
  private long rotatedOffset = -1;

  public LineFile(Path folder) {
    current = folder.resolve("reports");
    rotated = folder.resolve("reports.old");
  }

  /** Hands over the lines that were completed since the last call. */
  public void read(Consumer<String> onLine) throws IOException {
    // A writer that had the file open when it was renamed has long finished by now.
    if (rotatedOffset >= 0) {
      readFrom(rotated, rotatedOffset, onLine);
      Files.deleteIfExists(rotated);
      rotatedOffset = -1;
    }
    offset = readFrom(current, offset, onLine);
    if (offset > ROTATE_BYTES) {
      Files.move(current, rotated, StandardCopyOption.ATOMIC_MOVE);
      rotatedOffset = offset;
      offset = 0;
    }
  }

  public void delete() throws IOException {
    Files.deleteIfExists(current);
    Files.deleteIfExists(rotated);
  }

  private static long readFrom(Path path, long start, Consumer<String> onLine) throws IOException {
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
          onLine.accept(line);
        }
        lineStart = index + 1;
      }
    }
    return start + lineStart;
  }
}
