package io.sparkflame.history;

import java.util.HashMap;
import java.util.Map;

/** One copy of each text of a profile, up to a limit: an archive does not count their size. */
final class Texts {
  /** A profile's texts are past their limit. */
  static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final int ENTRY_BYTES = 80;

  private final Map<String, String> known = new HashMap<>();
  private long room;

  Texts(long bytes) {
    room = bytes;
  }

  String of(Object text) {
    return known.computeIfAbsent((String) text, this::admit);
  }

  private String admit(String text) {
    long bytes = ENTRY_BYTES + 2L * text.length();
    if (bytes > room) {
      throw new Full();
    }
    room -= bytes;
    return text;
  }
}
