package io.sparkflame.util;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hides the password in each URL of a text, whatever characters it holds. */
public final class UrlPasswords {
  public static final String REDACTED = "*********(redacted)";

  private static final Pattern WORD = Pattern.compile("\\S++");

  /** What comes before a password: a scheme and a user, Oracle's user, or a user alone. */
  private static final Pattern USER =
      Pattern.compile(
          "://[^:/]{0,256}+:|jdbc:oracle:\\w++:[^/@:]{1,256}+/|^(?!.*://|jdbc:)[^:/@]++:");

  private UrlPasswords() {}

  public static String hide(String text) {
    if (text.indexOf('@') < 0) {
      return text;
    }
    StringBuilder safe = new StringBuilder();
    int copied = 0;
    for (Matcher word = WORD.matcher(text); word.find(); ) {
      int at = word.group().lastIndexOf('@');
      Matcher user = USER.matcher(word.group()).region(0, Math.max(0, at));
      if (user.find()) {
        safe.append(text, copied, word.start() + user.end()).append(REDACTED);
        copied = word.start() + at;
      }
    }
    return safe.append(text, copied, text.length()).toString();
  }
}
