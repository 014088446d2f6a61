package io.sparkflame.findings;

import io.sparkflame.util.ControlGroup;
import io.sparkflame.util.KernelFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a container may still take. Past its limit, all of its processes may be killed. */
public final class FreeMemory {
  private static final Pattern SESSION = Pattern.compile("\\) \\S \\d+ \\d+ (\\d+) [^)]*$");

  private FreeMemory() {}

  /** Takes the file system's root, and a limit that YARN puts on this process's session, or 0. */
  public static long bytes(Path root, long sessionLimit) {
    long free =
        sessionLimit > 0 ? sessionLimit - heldBySession(root.resolve("proc")) : Long.MAX_VALUE;
    for (ControlGroup group : ControlGroup.around(root)) {
      free = Math.min(free, group.limit - group.used());
    }
    return free;
  }

  private static long heldBySession(Path proc) {
    String own = sessionOf(proc.resolve("self").toFile());
    long kibibytes = 0;
    File[] processes = proc.toFile().listFiles((folder, name) -> name.matches("\\d+"));
    for (File process : processes == null ? new File[0] : processes) {
      if (sessionOf(process).equals(own)) {
        kibibytes += KernelFiles.numberAfter(KernelFiles.text(process + "/status"), "VmRSS:");
      }
    }
    return kibibytes << 10;
  }

  private static String sessionOf(File process) {
    Matcher session = SESSION.matcher(KernelFiles.text(process + "/stat"));
    return session.find() ? session.group(1) : "";
  }
}
