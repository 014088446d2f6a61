package io.sparkflame.sampling;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What Linux knows of this process's threads, native ones too. Elsewhere there are none. */
public final class KernelThreads {
  /** Stands for the calling thread. */
  public static final String SELF = "../../thread-self";

  private KernelThreads() {}

  public static List<String> ids() {
    String[] ids = new File("/proc/self/task").list();
    return ids == null ? new ArrayList<>() : new ArrayList<>(Arrays.asList(ids));
  }

  /** Its first 15 characters; empty for a thread that has ended. */
  public static String name(String id) {
    return read(id, "comm");
  }

  public static long cpuNanos(String id) {
    return schedulerTimes(id)[0];
  }

  /** The nanoseconds that it has run, and that it has waited for a core; zero if unknown. */
  public static long[] schedulerTimes(String id) {
    String[] words = read(id, "schedstat").split(" ");
    return words.length < 2
        ? new long[2]
        : new long[] {Long.parseLong(words[0]), Long.parseLong(words[1])};
  }

  private static String read(String id, String file) {
    try {
      return new String(
              Files.readAllBytes(Paths.get("/proc/self/task", id, file)), StandardCharsets.UTF_8)
          .trim();
    } catch (IOException ended) {
      return "";
    }
  }
}
