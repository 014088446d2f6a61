package io.sparkflame.sampling;

import io.sparkflame.util.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Applies the rules of frame-names.tsv, once for each distinct frame. Not thread-safe. */
public final class FrameNames {
  private static final int MAX_CACHED_CLASSES = 10_000;

  private static final class Rule {
    final String trigger;
    final Pattern pattern;
    final String replacement;

    Rule(String[] columns) {
      trigger = columns[0];
      pattern = Pattern.compile(columns[1]);
      replacement = Matcher.quoteReplacement(columns.length > 2 ? columns[2] : "");
    }
  }

  private final List<Rule> rules = new ArrayList<>();
  private final Map<String, Map<String, String>> byClassAndMethod = new HashMap<>();

  public FrameNames() {
    Resources.table("rules/frame-names.tsv").forEach(row -> rules.add(new Rule(row)));
  }

  public String of(String className, String methodName) {
    Map<String, String> methods = byClassAndMethod.get(className);
    if (methods == null) {
      if (byClassAndMethod.size() >= MAX_CACHED_CLASSES) {
        byClassAndMethod.clear();
      }
      methods = new HashMap<>(4);
      byClassAndMethod.put(className, methods);
    }
    String name = methods.get(methodName);
    if (name == null) {
      name = normalise(className + "." + methodName);
      methods.put(methodName, name);
    }
    return name;
  }

  /** A library with no symbols goes by its path, which differs from run to run. */
  public String ofLibrary(String path) {
    return "[" + normalise(path.substring(path.lastIndexOf('/') + 1)) + "]";
  }

  public String normalise(String frame) {
    if (frame.indexOf(' ') >= 0 || frame.indexOf(':') >= 0) {
      return frame;
    }
    String name = frame;
    for (Rule rule : rules) {
      if (name.contains(rule.trigger)) {
        name = rule.pattern.matcher(name).replaceAll(rule.replacement);
      }
    }
    // One rule may uncover work for an earlier one.
    return name.isEmpty() || name.equals(frame) ? frame : normalise(name);
  }
}
