package io.sparkflame.redaction;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what could be a secret's value in text that a person wrote and that mentions a secret key:
 * every quoted text, every number, and the words on either side of the key.
 */
final class WrittenLiterals {
  private static final Pattern SQL =
      Pattern.compile(
          "(?is)\\s*+\\(?(select\\s.*\\bfrom\\b|with\\s+\\w+\\s+as\\s*\\(|insert\\s+(into|overwrite)\\s"
              + "|update\\s+\\S+\\s+set\\s|delete\\s+from\\s|merge\\s+into\\s"
              + "|(create(\\s+or\\s+replace)?(\\s+temp\\w*|\\s+external)?|alter)\\s+(table|view)\\s)");

  /** As in "secret key: x" and "password for admin is x". */
  private static final Pattern MORE_WORDS =
      Pattern.compile("[\\w.#-]*+(?:[ \\t]++[\\w.-]++){1,3}?(?=[ \\t]*+[:=]|[ \\t]++is\\s)");

  private static final Pattern NUMBER = Pattern.compile("(?<![\\w.])\\d[\\w.]*+");
  private static final Pattern JSON_KEY = Pattern.compile("([\"'])[\\w. -]{1,100}+\\1\\s*+:");
  private static final String COMPARISON =
      "[=<>!~:]++|->|\\b(?i:is|was|to|as|not|in|i?like|rlike|equals?|of)\\b";

  /** The rest of a key's name, and what may stand between it and its value. */
  private static final Pattern UP_TO_VALUE =
      Pattern.compile(
          "[\\w.#-]*?(?=->|[^\\w.#-]|$)[\"'`)\\]]*+((?:\\s|"
              + COMPARISON
              + "){0,200}+)([,(/]\\s*+)?");

  private static final Pattern VALUE_BEFORE =
      Pattern.compile("(\\S+?)\\s*+(?:(?:" + COMPARISON + ")\\s*+){1,3}[\\w.(\"'`-]*+$");
  private static final int LONGEST_VALUE_BEFORE = 300;

  private final String text;
  private final Mask mask;
  private int valueEnd;

  /** In SQL a bare word is a name, unless it is given to a key. */
  private final boolean isSql;

  private WrittenLiterals(String text) {
    this.text = text;
    mask = new Mask(text);
    isSql = SQL.matcher(text).lookingAt() && !text.contains("--") && !text.contains("/*");
  }

  static String hide(String text, Pattern keys) {
    WrittenLiterals literals = new WrittenLiterals(text);
    literals.hideQuoted();
    for (Matcher key = keys.matcher(text); key.find(); ) {
      if (key.start() >= literals.valueEnd) {
        literals.hideValueBefore(key.start());
      }
      literals.hideValueAfter(key.end());
      Matcher longerKey = MORE_WORDS.matcher(text).region(key.end(), text.length());
      if (!literals.isSql && longerKey.lookingAt()) {
        literals.hideValueAfter(longerKey.end());
      }
    }
    for (Matcher number = NUMBER.matcher(text); number.find(); ) {
      literals.mask.hide(number.start(), number.end());
    }
    return literals.mask.apply();
  }

  /** Where quotes do not pair up, a value may end anywhere, so all from the first one on goes. */
  private void hideQuoted() {
    int first = -1;
    for (int at = 0; at < text.length(); at++) {
      if (!isQuote(text.charAt(at)) || first < 0 && isApostrophe(at)) {
        continue;
      }
      first = first < 0 ? at : first;
      int end = closingQuote(at);
      if (end < 0
          || isApostrophe(at)
          || end + 1 < text.length() && Character.isLetterOrDigit(text.charAt(end + 1))) {
        mask.hide(first, text.length());
        return;
      }
      if (!JSON_KEY.matcher(text).region(at, text.length()).lookingAt()) {
        mask.hide(at, end + 1);
      }
      at = end;
    }
  }

  private boolean isQuote(char character) {
    return character == '\'' || character == '"' || character == '`' && !isSql;
  }

  /** A quote inside a word opens no text, but after a prefix such as r or x it does. */
  private boolean isApostrophe(int at) {
    return at > 1
        && Character.isLetterOrDigit(text.charAt(at - 1))
        && Character.isLetterOrDigit(text.charAt(at - 2))
        && text.charAt(at) == '\''
        && at + 1 < text.length()
        && text.substring(at + 1, Math.min(text.length(), at + 4))
            .matches("(?s)(s|t|d|m|re|ll|ve)(\\s.*)?");
  }

  private int closingQuote(int opening) {
    char quote = text.charAt(opening);
    for (int at = opening + 1; at < text.length(); at++) {
      boolean isDoubled =
          text.charAt(at) == quote && at + 1 < text.length() && text.charAt(at + 1) == quote;
      if (text.charAt(at) == '\\' || isDoubled) {
        at++;
      } else if (text.charAt(at) == quote) {
        return at;
      }
    }
    return -1;
  }

  private void hideValueAfter(int keyEnd) {
    Matcher gap = UP_TO_VALUE.matcher(text).region(keyEnd, text.length());
    if (!gap.lookingAt() || mask.isHidden(Math.max(0, keyEnd - 1)) && isSql) {
      return;
    }
    String operator = gap.group(1);
    if (isSql && !operator.matches("(?s)[^=:]*(=|:\\s).*")) {
      return;
    }
    // A value may itself start with an operator's sign or word, so only the first sign stays.
    Matcher sign =
        Pattern.compile("\\s*+(?:===?+\\s|!=|<>|->|=>\\s|[=:]|(?i:is|was|to|in|like)\\s)?\\s*+")
            .matcher(operator);
    int from = gap.start(1) + (sign.lookingAt() ? sign.end() : 0);
    boolean isQuoted =
        gap.end() < text.length() && isQuote(text.charAt(gap.end())) && mask.isHidden(gap.end());
    if (isQuoted && isSql) {
      return;
    }
    int to = gap.end();
    while (to < text.length() && mask.isHidden(to)) {
      to++;
    }
    boolean endsAtQuote =
        isQuoted
            && (to == text.length()
                || text.substring(to, Math.min(text.length(), to + 2))
                    .matches("(?s)[,;)\\]}]++\\s?|\\s.*"));
    boolean isList =
        "(".equals(String.valueOf(gap.group(2)).trim())
            || to < text.length() && "[{".indexOf(text.charAt(to)) >= 0;
    // After a colon, as in a header or in YAML, a value may have spaces.
    boolean takesLine = !isQuoted && (operator.matches("(?s)\\s*:\\s.*") || isList);
    while (!endsAtQuote
        && to < text.length()
        && (takesLine ? text.charAt(to) != '\n' : !Character.isWhitespace(text.charAt(to)))) {
      to++;
    }
    mask.hide(from, to);
    valueEnd = to;
  }

  private void hideValueBefore(int keyStart) {
    Matcher value =
        VALUE_BEFORE.matcher(text).region(Math.max(0, keyStart - LONGEST_VALUE_BEFORE), keyStart);
    if (!isSql && value.find()) {
      mask.hide(value.start(1), value.end(1));
    }
  }
}
