package io.sparkflame.expressions;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The expressions that run as Spark's own classes, whose frames show only what kind they are. */
public final class InterpretedTerms {
  private static final String SQL = "org.apache.spark.sql.";
  private static final Pattern AT_WORK =
      Pattern.compile(
          "(?:catalyst\\.expressions\\.(?!Unsafe|Generated|Bound|Attribute|Literal|codegen)"
              + "|execution\\.aggregate\\.(?=Scala))"
              + "(?:[a-z]+\\.)*([A-Z]\\w*)\\.(?:eval|nullSafeEval|update|merge|(?:de)?serialize)"
              + "|execution\\.window\\.(\\w+WindowFunctionFrame)\\.(?:prepare|write)");

  private final Map<String, List<Term>> byClass = new HashMap<>();

  /** The simple name of the class that computes an expression in that frame; null if none does. */
  public static String classAt(String frame) {
    if (!frame.startsWith(SQL)) {
      return null;
    }
    Matcher found = AT_WORK.matcher(frame).region(SQL.length(), frame.length());
    return found.matches() ? found.group(found.group(1) == null ? 2 : 1) : null;
  }

  public void add(String className, Term term) {
    byClass.computeIfAbsent(className, key -> new ArrayList<>()).add(term);
  }

  /** What all of that class that may be running have in common; null if that is nothing. */
  public Term find(String className, Predicate<Term> mayRun) {
    return Term.around(
        byClass.getOrDefault(className, Collections.emptyList()).stream()
            .filter(mayRun)
            .collect(Collectors.toList()));
  }
}
