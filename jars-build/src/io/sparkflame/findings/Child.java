package io.sparkflame.findings;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One Python that runs job_findings.py, with the private folder that they talk through. */
final class Child {
  private static final int UNSUITABLE = 3;
  private static final int OUT_OF_MEMORY = 4;

  /** It then ends by itself, should this JVM be gone. */
  private static final int LONGEST_SECONDS = 60;

  private final Path folder;
  private final Path segment;
  private final Path output;
  private Process process;

  private Child() throws IOException {
    folder = Files.createTempDirectory("sparkflame-");
    segment = folder.resolve("segment");
    output = folder.resolve("output");
  }

  /** Null if there is no such program. */
  static Child start(String python, String view, long bytes) throws IOException {
    Child child = new Child();
    try {
      child.launch(python, view, bytes);
    } finally {
      if (child.process == null) {
        child.close();
      }
    }
    return child.process == null ? null : child;
  }

  private void launch(String python, String view, long bytes) throws IOException {
    Path program = folder.resolve("analysis.zip");
    try (InputStream packed = Child.class.getResourceAsStream("/io/sparkflame/analysis.zip")) {
      Files.copy(packed, program);
    }
    // -E keeps out the job's modules, which could hide ours, and any sampler on its path.
    ProcessBuilder builder =
        new ProcessBuilder(
            python, "-E", "" + program, "" + segment, "" + LONGEST_SECONDS, "" + bytes, view);
    builder.environment().put("OPENBLAS_NUM_THREADS", "1");
    builder.redirectOutput(output.toFile()).redirectError(folder.resolve("errors").toFile());
    try {
      process = builder.start();
    } catch (IOException absent) {
      process = null;
    }
  }

  void give(byte[] bytes) throws IOException {
    Files.write(segment, bytes);
    process.getOutputStream().close();
  }

  boolean hasEnded(long millisToWait) throws InterruptedException {
    return process.waitFor(millisToWait, TimeUnit.MILLISECONDS);
  }

  /** Null if this Python will not do. */
  Findings findings() throws IOException {
    int status = process.exitValue();
    List<String> lines = Files.readAllLines(output);
    // A site's start-up script may have printed something first.
    for (int index = 0; status == 0 && index < lines.size(); index++) {
      if (lines.get(index).startsWith("{\"findings\"")) {
        return Findings.of(lines.get(index), lines.subList(index + 1, lines.size()));
      }
    }
    if (status == OUT_OF_MEMORY) {
      return Findings.absent("working them out took too much memory");
    }
    return status == UNSUITABLE ? null : Findings.absent("Python ended with status " + status);
  }

  void close() {
    if (process != null) {
      process.destroyForcibly();
    }
    File[] files = folder.toFile().listFiles();
    for (File file : files == null ? new File[0] : files) {
      file.delete();
    }
    folder.toFile().delete();
  }
}
