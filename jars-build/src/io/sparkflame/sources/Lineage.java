package io.sparkflame.sources;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/**
 * The calls with which a script built one DataFrame, from worker/lineage.py. Each question is
 * answered with a line, or with null unless exactly one line fits.
 */
public final class Lineage {
  public static final Lineage NONE = new Lineage("");

  private static final class Step {
    final String alias;
    final List<String> texts;
    final String source;

    Step(String[] words) {
      alias = words[1];
      texts = Arrays.asList(words[2].split(","));
      source = words[3];
    }
  }

  private final String encoded;
  private Map<String, List<Step>> byName;

  public Lineage(String encoded) {
    this.encoded = encoded;
  }

  public int length() {
    return encoded.length();
  }

  public String ofCall(String... names) {
    return only(named(names));
  }

  public String ofAlias(String alias) {
    return only(keep(named("as"), step -> step.alias.equals(checksum(alias))));
  }

  /**
   * Takes the strings among its arguments, and the column that it is part of, if that has a name.
   */
  public String ofFunction(String name, Collection<String> strings, String alias) {
    List<String> sums = strings.stream().map(Lineage::checksum).collect(Collectors.toList());
    List<Step> steps = named(name);
    List<Step> alike = keep(steps, step -> !Collections.disjoint(step.texts, sums));
    steps = alike.isEmpty() ? steps : alike;
    String wanted = alias == null ? "" : checksum(alias);
    List<Step> inColumn = keep(steps, step -> step.alias.equals(wanted));
    return only(inColumn.isEmpty() ? steps : inColumn);
  }

  /** The script's line for a line of SQL text, which counts from 1. */
  public String ofSql(String text, int line) {
    String sum = checksum(text);
    String start = only(keep(named("lines"), step -> step.texts.contains(sum)));
    if (start == null) {
      return only(keep(named("text"), step -> step.texts.contains(sum)));
    }
    int colon = start.lastIndexOf(':') + 1;
    return start.substring(0, colon) + (Integer.parseInt(start.substring(colon)) + line - 1);
  }

  private synchronized List<Step> named(String... names) {
    if (byName == null) {
      byName = new HashMap<>();
      for (String field : encoded.split("\t")) {
        String[] words = field.split(" ", 4);
        if (words.length == 4) {
          byName.computeIfAbsent(plain(words[0]), key -> new ArrayList<>()).add(new Step(words));
        }
      }
    }
    List<Step> steps = new ArrayList<>();
    for (String name : names) {
      steps.addAll(byName.getOrDefault(plain(name), Collections.emptyList()));
    }
    return steps;
  }

  private static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private static List<Step> keep(List<Step> steps, Predicate<Step> wanted) {
    return steps.stream().filter(wanted).collect(Collectors.toList());
  }

  private static String only(List<Step> steps) {
    return steps.stream().map(step -> step.source).distinct().count() == 1
        ? steps.get(0).source
        : null;
  }

  private static String checksum(String text) {
    CRC32 sum = new CRC32();
    sum.update(text.getBytes(StandardCharsets.UTF_8));
    return Long.toString(sum.getValue());
  }
}
