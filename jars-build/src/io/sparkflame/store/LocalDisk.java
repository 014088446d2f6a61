package io.sparkflame.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;

/** The places on this machine where a profile can go when its output cannot take it. */
public final class LocalDisk {
  private static final String[] KEPT_WITH_LOGS = {"profile.folded", "report.html"};

  private LocalDisk() {}

  /** The log folder of this YARN container, which outlives the container; null elsewhere. */
  public static Path yarnLogFolder() {
    String folders = System.getenv("CONTAINER_ID") == null ? null : System.getenv("LOG_DIRS");
    return folders == null ? null : Paths.get(folders.split(",")[0]);
  }

  static Path fallbackFolder() throws IOException {
    Path logs = yarnLogFolder();
    return logs == null
        ? Files.createTempDirectory("sparkflame-")
        : logs.resolve("sparkflame-profiles");
  }

  /** YARN's log aggregation skips folders, so the two main files are copied up beside the logs. */
  static void keepWithYarnLogs(String location) throws IOException {
    Path logs = yarnLogFolder();
    if (logs != null && location.startsWith("file://" + logs + "/")) {
      Path folder = Paths.get(location.substring("file://".length()));
      for (String name : KEPT_WITH_LOGS) {
        Files.copy(
            folder.resolve(name),
            logs.resolve("sparkflame-" + name),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }
}
