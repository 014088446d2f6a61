package io.sparkflame.redaction;

import io.sparkflame.util.Resources;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what could be a secret's value in an operator's text. Spark prints a literal there with no
 * quotes, so nothing shows where one ends. Every word is therefore hidden, unless it is known to be
 * Spark's own or a name.
 */
final class PlanLiterals {
  private static final Pattern WORD = Pattern.compile("[^\\s()\\[\\],]++");
  private static final Pattern LABEL = Pattern.compile("(keys|functions|output|plan_id)=");

  /** The columns that a scan lists first, and those that an alias makes. */
  private static final Pattern DECLARED =
      Pattern.compile("^\\w*Scan [^\\[]*+\\[([^\\]]*+)\\]| AS ([\\w.]++#\\d++L?)(?=, |\\])");

  private static final Set<String> SPARKS_WORDS =
      new HashSet<>(Arrays.asList(Resources.text("rules/plan-words.txt").split("\\s+")));

  private final Set<String> safeWords = new HashSet<>();

  /** Takes all operators' texts of one plan. */
  PlanLiterals(List<String> texts, Pattern keys) {
    for (String text : texts) {
      if (!keys.matcher(text).find() && !text.contains("...")) {
        addWords(text);
      }
      for (Matcher declared = DECLARED.matcher(text); declared.find(); ) {
        addWords(declared.group(declared.group(1) == null ? 2 : 1));
      }
    }
  }

  private void addWords(String text) {
    for (Matcher word = WORD.matcher(text); word.find(); ) {
      safeWords.add(word.group());
      // A pushed filter names a column without its id.
      safeWords.add(word.group().replaceFirst("#\\d+L?$", ""));
    }
  }

  String hide(String text) {
    Mask mask = new Mask(text);
    int runStart = -1;
    for (Matcher word = WORD.matcher(text); word.find(); ) {
      String each = word.group();
      boolean isSafe =
          word.start() == 0
              || SPARKS_WORDS.contains(each)
              || safeWords.contains(each)
              || LABEL.matcher(each).matches();
      runStart = isSafe ? -1 : runStart < 0 ? word.start() : runStart;
      if (!isSafe) {
        mask.hide(runStart, word.end());
      }
    }
    return mask.apply();
  }
}
