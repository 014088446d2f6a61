package io.sparkflame.util;

import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Collectors;

/** Text files packed in the jar. */
public final class Resources {
  private Resources() {}

  /** The rows of a tab-separated file, without its comments. */
  public static List<String[]> table(String name) {
    return Arrays.stream(text(name).split("\r?\n"))
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.split("\t"))
        .collect(Collectors.toList());
  }

  /** A name that does not start with a slash is below io/sparkflame. */
  public static String text(String name) {
    InputStream stream =
        Resources.class.getResourceAsStream(name.startsWith("/") ? name : "/io/sparkflame/" + name);
    if (stream == null) {
      throw new IllegalStateException("the jar lacks " + name);
    }
    try (Scanner scanner = new Scanner(stream, "UTF-8")) {
      return scanner.useDelimiter("\\A").next();
    }
  }
}
