package io.sparkflame.util;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The values of sparkflame/rules/shared.tsv, which Python and the viewer read too. */
public final class SharedRules {
  private static final Map<String, String> VALUES =
      Resources.table("rules/shared.tsv").stream()
          .collect(Collectors.toMap(row -> row[0], row -> row[1]));

  private SharedRules() {}

  public static int number(String name) {
    return Integer.parseInt(VALUES.get(name));
  }

  public static List<String> words(String name) {
    return Arrays.asList(VALUES.get(name).split(" "));
  }

  /** The sentence of that name, with the value in it; null if there is no such sentence. */
  public static String sentence(String name, Object value) {
    return VALUES.containsKey(name) ? VALUES.get(name).replace("{}", value.toString()) : null;
  }
}
