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

  /** As in key=value, "key": value and SQL's key 'value'. */
  private static final String UP_TO_VALUE =
      "[\\w.-]*+(?:['\"`]?\\s*(?:=|->)\\s*|['\"]\\s*:\\s*|['\"`]?\\s+(?=['\"]))";

  private static final String VALUE = "(?:'[^']*'|\"[^\"]*\"|[^\\s,;&)\\]]+)";

  private final List<Pattern> patterns = new ArrayList<>();

  private final Pattern secrets;

  public Redactor(SparkConf conf) {
    String secretKey = conf.get("spark.redaction.regex", "(?i)secret|password|token|access[.]?key");
    secrets = Pattern.compile("(?<key>(?:" + secretKey + ")" + UP_TO_VALUE + ")" + VALUE);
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
    safe = secrets.matcher(safe).replaceAll("${key}" + REDACTED);
    return safe.length() <= maxLength ? safe : safe.substring(0, maxLength - 3) + "...";
  }
}
