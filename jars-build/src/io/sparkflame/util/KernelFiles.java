package io.sparkflame.util;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Reads the small files of /proc and /sys. */
public final class KernelFiles {
  private static final int MAX_BYTES = 4096;

  private KernelFiles() {}

  /** Its start; empty if it is absent, as when its process has ended. */
  public static String text(String path) {
    byte[] bytes = new byte[MAX_BYTES];
    try (InputStream file = new FileInputStream(path)) {
      return new String(bytes, 0, Math.max(0, file.read(bytes)), StandardCharsets.ISO_8859_1);
    } catch (IOException absent) {
      return "";
    }
  }

  /** The whole number after the first such words and any blanks; zero if there is none. */
  public static long numberAfter(String text, String words) {
    int start = text.indexOf(words);
    int at = start < 0 ? text.length() : start + words.length();
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    long number = 0;
    while (at < text.length() && Character.isDigit(text.charAt(at))) {
      number = 10 * number + text.charAt(at++) - '0';
    }
    return number;
  }
}
