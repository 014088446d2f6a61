package io.sparkflame.util;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Linux control group with a limit on memory. Past it, any of its processes may be killed. */
public final class ControlGroup {
  private static final Pattern OWN = Pattern.compile("(?m)^\\d+:(|.*\\bmemory\\b.*?):/(.*)$");

  public final long limit;
  private final String figures;
  private final boolean isVersion2;

  private ControlGroup(Path folder, boolean isVersion2, long limit) {
    figures = folder.resolve("memory.stat").toString();
    this.isVersion2 = isVersion2;
    this.limit = limit;
  }

  /** Those that hold this process, given the file system's root. */
  public static List<ControlGroup> around(Path root) {
    List<ControlGroup> groups = new ArrayList<>();
    for (Matcher own = OWN.matcher(text(root.resolve("proc/self/cgroup"))); own.find(); ) {
      boolean isVersion2 = own.group(1).isEmpty();
      Path top = root.resolve(isVersion2 ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
      for (Path folder = top.resolve(own.group(2));
          folder != null && folder.startsWith(top);
          folder = folder.getParent()) {
        String limit = text(folder.resolve(isVersion2 ? "memory.max" : "memory.limit_in_bytes"));
        if (limit.matches("\\d{1,18}\\s*")) {
          groups.add(new ControlGroup(folder, isVersion2, Long.parseLong(limit.trim())));
        }
      }
    }
    return groups;
  }

  /** Cached files do not count, since the kernel gives them up first. */
  public long used() {
    String text = "\n" + KernelFiles.text(figures);
    return KernelFiles.numberAfter(text, isVersion2 ? "\nanon " : "\ntotal_rss ")
        + KernelFiles.numberAfter(text, isVersion2 ? "\nshmem " : "\ntotal_shmem ");
  }

  private static String text(Path file) {
    return KernelFiles.text(file.toString());
  }
}
