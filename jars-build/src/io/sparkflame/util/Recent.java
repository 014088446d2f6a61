package io.sparkflame.util;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Keeps what was last worked out from texts, while the texts' lengths add up to a limit. */
public final class Recent<T> {
  private final Map<String, T> values = new LinkedHashMap<>(16, 0.75f, true);
  private final long maxCharacters;
  private long characters;

  public Recent(long maxCharacters) {
    this.maxCharacters = maxCharacters;
  }

  public synchronized T get(String text, Callable<T> work) throws Exception {
    T value = values.get(text);
    if (value == null && (value = work.call()) != null && text.length() <= maxCharacters) {
      values.put(text, value);
      characters += text.length();
      for (Iterator<String> oldest = values.keySet().iterator(); characters > maxCharacters; ) {
        characters -= oldest.next().length();
        oldest.remove();
      }
    }
    return value;
  }
}
