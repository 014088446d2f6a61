package io.sparkflame.core;

import java.io.InputStream;
import java.util.Scanner;

/** Text files packed in the jar. */
public final class Resources {
  private Resources() {}

  public static String text(String name) {
    InputStream stream = Resources.class.getResourceAsStream("/io/sparkflame/" + name);
    if (stream == null) {
      throw new IllegalStateException("the jar lacks " + name);
    }
    try (Scanner scanner = new Scanner(stream, "UTF-8")) {
      return scanner.useDelimiter("\\A").next();
    }
  }
}
