package io.sparkflame.util;

import java.util.LinkedHashMap;
import java.util.Map;

/** Writes JSON. The store must be writable in a JVM that has no JSON library. */
public final class Json {
  private Json() {}

  /** An ordered object, from alternating keys and values. */
  public static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int index = 0; index < keysAndValues.length; index += 2) {
      object.put((String) keysAndValues[index], keysAndValues[index + 1]);
    }
    return object;
  }

  public static String write(Object value) {
    StringBuilder out = new StringBuilder();
    append(out, value);
    return out.toString();
  }

  private static void append(StringBuilder out, Object value) {
    if (value instanceof String) {
      appendString(out, (String) value);
    } else if (value instanceof long[]) {
      out.append('[');
      for (long number : (long[]) value) {
        out.append(number).append(',');
      }
      close(out, ']');
    } else if (value instanceof Iterable) {
      out.append('[');
      for (Object element : (Iterable<?>) value) {
        append(out, element);
        out.append(',');
      }
      close(out, ']');
    } else if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        appendString(out, entry.getKey().toString());
        append(out.append(':'), entry.getValue());
        out.append(',');
      }
      close(out, '}');
    } else {
      out.append(value);
    }
  }

  private static void close(StringBuilder out, char bracket) {
    if (out.charAt(out.length() - 1) == ',') {
      out.setLength(out.length() - 1);
    }
    out.append(bracket);
  }

  private static void appendString(StringBuilder out, String text) {
    out.append('"');
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      if (character == '"' || character == '\\') {
        out.append('\\').append(character);
      } else if (character < ' ') {
        out.append(character < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(character));
      } else {
        out.append(character);
      }
    }
    out.append('"');
  }
}
