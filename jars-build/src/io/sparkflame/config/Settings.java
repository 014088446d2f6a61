package io.sparkflame.config;

import io.sparkflame.model.Metric;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The user's settings. A bad value is never fatal: it gives a problem to report, and the default.
 */
public final class Settings {
  public static final String SPARK_PREFIX = "spark.sparkflame.";

  /** Keys that sparkflame's own parts pass to one another. */
  public static final String INTERNAL = "internal.";

  private static final Pattern DURATION = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(ms|s|min|m|h|d)");

  public final boolean enabled;
  public final String output;
  public final String sampler;
  public final long intervalNanos;
  public final double budget;
  public final long windowMillis;
  public final int history;

  /** Zero keeps everything. */
  public final long retentionMillis;

  public final boolean python;
  public final Set<Metric> metrics;

  /** The values in force, as a user would write them. */
  public final Map<String, String> effective = new LinkedHashMap<>();

  /** One message for each key that was ignored. */
  public final List<String> problems = new ArrayList<>();

  private final Map<String, String> given;
  private final String prefix;

  /** The keys come without their prefix, which is needed only to name them in messages. */
  public Settings(Map<String, String> given, String prefix) {
    this.given = given;
    this.prefix = prefix;
    enabled = read("enabled", "true", Settings::flag);
    output = read("output", "sparkflame-profiles", Settings::path);
    sampler = read("sampler", "auto", text -> oneOf(text, "auto", "jmx", "async", "perf"));
    intervalNanos = read("interval", "20ms", text -> millis(text, 1)) * 1_000_000;
    budget = read("budget", "1%", Settings::share);
    windowMillis = read("window", "10s", text -> millis(text, 1000));
    history = read("history", "360", Settings::count);
    retentionMillis = read("retention", "none", text -> isNone(text) ? 0 : millis(text, 1000));
    python = read("python", "true", Settings::flag);
    metrics = read("metrics", "wall,cpu,memory", this::metrics);
    for (String key : given.keySet()) {
      if (!effective.containsKey(key) && !key.startsWith(INTERNAL)) {
        problems.add(prefix + key + " is ignored: the settings are " + effective.keySet());
      }
    }
  }

  /** The same settings, but for one. */
  public Settings with(String key, String value) {
    Map<String, String> changed = new LinkedHashMap<>(given);
    changed.put(key, value);
    return new Settings(changed, prefix);
  }

  public boolean mayUseAsync() {
    return sampler.equals("auto") || sampler.equals("async");
  }

  public boolean followsMemory() {
    return metrics.contains(Metric.MEMORY);
  }

  /** The value of an internal key, or null. */
  public String internal(String key) {
    return given.get(INTERNAL + key);
  }

  /** The key as the user spells it. */
  public String key(String name) {
    return prefix + name;
  }

  private <T> T read(String key, String fallback, Function<String, T> parse) {
    String text = given.getOrDefault(key, fallback).trim();
    try {
      effective.put(key, text);
      return parse.apply(text);
    } catch (IllegalArgumentException bad) {
      problems.add(
          prefix + key + "=" + text + " is ignored: " + bad.getMessage() + "; using " + fallback);
      effective.put(key, fallback);
      return parse.apply(fallback);
    }
  }

  private static void require(boolean condition, String expectation) {
    if (!condition) {
      throw new IllegalArgumentException("expected " + expectation);
    }
  }

  private static boolean isNone(String text) {
    return text.equalsIgnoreCase("none");
  }

  private static boolean flag(String text) {
    return oneOf(text, "true", "false").equals("true");
  }

  private static String path(String text) {
    require(!text.isEmpty(), "a path");
    return text;
  }

  private static String oneOf(String text, String... choices) {
    String choice = text.toLowerCase(Locale.ROOT);
    require(Arrays.asList(choices).contains(choice), String.join(" or ", choices));
    return choice;
  }

  private static long millis(String text, long least) {
    Matcher match = DURATION.matcher(text.toLowerCase(Locale.ROOT));
    require(match.matches(), "a duration with a unit, such as 50ms, 10s, 5min, 2h or 7d");
    long[] lengths = {1, 1000, 60_000, 60_000, 3_600_000, 86_400_000};
    int unit = Arrays.asList("ms", "s", "m", "min", "h", "d").indexOf(match.group(2));
    double millis = Double.parseDouble(match.group(1)) * lengths[unit];
    require(millis >= least && millis <= 3650 * lengths[5], "between " + least + "ms and 3650d");
    return (long) millis;
  }

  private static double share(String text) {
    require(text.matches("\\d*\\.?\\d+ ?%"), "a percentage, such as 1% or 0.5%");
    double share = Double.parseDouble(text.replace("%", "")) / 100;
    require(share > 0 && share <= 1, "more than 0% and at most 100%");
    return share;
  }

  private static int count(String text) {
    require(text.matches("[1-9]\\d{0,8}"), "a whole number above zero");
    return Integer.parseInt(text);
  }

  private Set<Metric> metrics(String text) {
    Set<Metric> metrics = EnumSet.noneOf(Metric.class);
    for (String name : text.split(",", -1)) {
      metrics.add(Metric.named(oneOf(name.trim(), "wall", "cpu", "alloc", "lock", "memory")));
    }
    boolean needsAsync = metrics.contains(Metric.ALLOC) || metrics.contains(Metric.LOCK);
    require(
        !needsAsync || mayUseAsync(),
        "wall, cpu or memory, unless " + key("sampler") + " is auto or async");
    return metrics;
  }
}
