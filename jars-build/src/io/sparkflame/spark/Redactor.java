package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;

/** Applies Spark's redaction settings to users' text, and bounds its length. */
public final class Redactor {
  private static final String REDACTED = "*********(redacted)";
  private static final String[] KEYS = {
    "spark.redaction.string.regex", "spark.sql.redaction.string.regex"
  };

  private final List<Pattern> patterns = new ArrayList<>();

  public Redactor(SparkConf conf) {
    for (String key : KEYS) {
      if (conf.contains(key)) {
        patterns.add(Pattern.compile(conf.get(key)));
      }
    }
  }

  public String apply(String text, int maxLength) {
    if (text == null) {
      return null;
    }
    String safe = text;
    for (Pattern pattern : patterns) {
      safe = pattern.matcher(safe).replaceAll(REDACTED);
    }
    return safe.length() <= maxLength ? safe : safe.substring(0, maxLength - 3) + "...";
  }
}
