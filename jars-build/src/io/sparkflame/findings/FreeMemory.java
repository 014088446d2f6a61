package io.sparkflame.findings;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a container may still take. Past its limit, all of its processes may be killed. */
public final class FreeMemory {
  private static final Pattern GROUP = Pattern.compile("(?m)^\\d+:(|.*\\bmemory\\b.*?):/(.*)$");
  private static final Pattern SESSION = Pattern.compile("\\) \\S \\d+ \\d+ (\\d+) [^)]*$");
  private static final Pattern RESIDENT = Pattern.compile("(?m)^VmRSS:\\s*(\\d+)");

  private FreeMemory() {}

  /** Takes the file system's root, and a limit that YARN puts on this process's session, or 0. */
  public static long bytes(Path root, long sessionLimit) {
    long free =
        sessionLimit > 0 ? sessionLimit - heldBySession(root.resolve("proc")) : Long.MAX_VALUE;
    for (Matcher own = GROUP.matcher(text(root.resolve("proc/self/cgroup"))); own.find(); ) {
      boolean isVersion2 = own.group(1).isEmpty();
      Path top = root.resolve(isVersion2 ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
      for (Path group = top.resolve(own.group(2));
          group != null && group.startsWith(top);
          group = group.getParent()) {
        free =
            Math.min(
                free,
                isVersion2
                    ? freeIn(group, "memory.max", "anon|shmem")
                    : freeIn(group, "memory.limit_in_bytes", "total_rss|total_shmem"));
      }
    }
    return free;
  }

  /** Cached files do not count, since the kernel gives them up first. */
  private static long freeIn(Path group, String limitFile, String held) {
    String limit = text(group.resolve(limitFile)).trim();
    Pattern used = Pattern.compile("(?m)^(?:" + held + ") (\\d+)");
    return limit.matches("\\d{1,18}")
        ? Long.parseLong(limit) - sum(used, group.resolve("memory.stat"))
        : Long.MAX_VALUE;
  }

  private static long heldBySession(Path proc) {
    long own = sum(SESSION, proc.resolve("self/stat"));
    long kibibytes = 0;
    File[] processes = proc.toFile().listFiles((folder, name) -> name.matches("\\d+"));
    for (File process : processes == null ? new File[0] : processes) {
      if (sum(SESSION, process.toPath().resolve("stat")) == own) {
        kibibytes += sum(RESIDENT, process.toPath().resolve("status"));
      }
    }
    return kibibytes << 10;
  }

  private static long sum(Pattern number, Path file) {
    long sum = 0;
    for (Matcher found = number.matcher(text(file)); found.find(); ) {
      sum += Long.parseLong(found.group(1));
    }
    return sum;
  }

  private static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
    } catch (IOException absent) {
      return "";
    }
  }
}
