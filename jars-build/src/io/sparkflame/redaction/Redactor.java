package io.sparkflame.redaction;

import io.sparkflame.util.UrlPasswords;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Hides secrets in users' text, by Spark's redaction settings, and bounds its length. */
public final class Redactor {
  private static final String[] TEXT_SETTINGS = {
    "spark.redaction.string.regex", "spark.sql.redaction.string.regex"
  };

  /** Such as "collect at tokens.py:3" and "a.Tokens.main(Tokens.scala:3)", which hold no value. */
  private static final Pattern CALL_SITE =
      Pattern.compile("(?:[\\w$]++ at [\\w/.-]+|[\\w$.]++\\([\\w$]++\\.\\w++):\\d++\\)?");

  /** The rules take longer on long text, so they see only this much more than is stored. */
  private static final int LOOK_AHEAD = 2000;

  /** A value is known by this many characters. A shorter one would be found everywhere. */
  private static final int VALUE_MARK = 4;

  /** Looking for more would be slow, so then every text is taken to have one. */
  private static final int MOST_MARKS = 100;

  private final List<Pattern> patterns = new ArrayList<>();
  private final Pattern keys;

  /** Takes a look-up of Spark's settings, which gives null for one that is not set. */
  public Redactor(UnaryOperator<String> setting) {
    String regex = setting.apply("spark.redaction.regex");
    keys = Pattern.compile(regex == null ? "(?i)secret|password|token|access[._ -]?key" : regex);
    for (String key : TEXT_SETTINGS) {
      if (setting.apply(key) != null) {
        patterns.add(Pattern.compile(setting.apply(key)));
      }
    }
  }

  private Redactor(List<Pattern> patterns, Pattern keys) {
    this.patterns.addAll(patterns);
    this.keys = keys;
  }

  /** One for which each of these values marks a text as a key would. */
  public Redactor withValues(Collection<String> values) {
    Set<String> marks =
        values.stream()
            // A LIKE pattern loses its signs, and Spark may cut a long value.
            .map(value -> value.replaceAll("^%+|%+$", ""))
            .filter(value -> value.length() >= VALUE_MARK)
            .map(value -> Pattern.quote(value.substring(0, VALUE_MARK)))
            .collect(Collectors.toSet());
    if (marks.isEmpty()) {
      return this;
    }
    String any = marks.size() > MOST_MARKS ? "\\w" : String.join("|", marks);
    return new Redactor(patterns, Pattern.compile("(?<![\\w#])(?:" + any + ")|" + keys));
  }

  /** For what a person wrote: descriptions, tags, names and SQL. */
  public String apply(String text, int maxLength) {
    if (text == null) {
      return null;
    }
    String safe = hidePatterns(text);
    if (keys.matcher(safe).find() && !CALL_SITE.matcher(safe).matches()) {
      safe = WrittenLiterals.hide(cut(safe, maxLength + LOOK_AHEAD), keys);
    }
    return cut(safe, maxLength);
  }

  /** For the texts of one plan's operators. */
  public List<String> applyToPlan(List<String> operators, int maxLength) {
    List<String> texts = operators.stream().map(this::hidePatterns).collect(Collectors.toList());
    if (texts.stream().anyMatch(text -> keys.matcher(text).find())) {
      PlanLiterals literals = new PlanLiterals(texts, keys);
      // Where Spark has shortened a text, the key may be in the part that is gone.
      texts.replaceAll(
          text ->
              keys.matcher(text).find() || text.contains("...")
                  ? literals.hide(cut(text, maxLength + LOOK_AHEAD))
                  : text);
    }
    texts.replaceAll(text -> cut(text, maxLength));
    return texts;
  }

  /** Whether the text holds a word such as "password", so that a value in it may be one. */
  public boolean namesSecret(String text) {
    return keys.matcher(text).find();
  }

  /** Hides only what the settings match, and passwords in URLs. */
  public String hidePatterns(String text) {
    String safe = text;
    for (Pattern pattern : patterns) {
      safe = pattern.matcher(safe).replaceAll(UrlPasswords.REDACTED);
    }
    return UrlPasswords.hide(safe);
  }

  private static String cut(String text, int maxLength) {
    return text.length() <= maxLength ? text : text.substring(0, maxLength - 3) + "...";
  }
}
