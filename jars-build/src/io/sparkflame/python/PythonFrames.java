package io.sparkflame.python;

import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Sample;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names a raw Python trace as worker/frames.py does, by the patterns that the worker sent with it.
 */
final class PythonFrames {
  private static final int MAX_DEPTH = 512;
  private static final int FIELDS = 4;
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x1f]");

  private final Pattern cell;
  private final Pattern installed;
  private final Pattern library;
  private final String[] pathEntries;
  private final String ownFolder;
  private final String loggingFile;
  private final Map<Pattern, String> states = new LinkedHashMap<>();
  private final Map<String, String> shortPaths = new HashMap<>();
  private final Map<List<?>, Stack> stacks = new HashMap<>();
  private final Map<Stack, String> knownStates = new HashMap<>();

  PythonFrames(List<?> naming, List<?> stateRules) {
    cell = Pattern.compile((String) naming.get(0));
    installed = Pattern.compile((String) naming.get(1));
    pathEntries = ((String) naming.get(2)).split("\n");
    ownFolder = (String) naming.get(3);
    loggingFile = (String) naming.get(4);
    library = Pattern.compile((String) naming.get(5));
    for (Object rule : stateRules) {
      List<?> pair = (List<?>) rule;
      states.put(Pattern.compile((String) pair.get(1)), (String) pair.get(0));
    }
  }

  Stack stackOf(List<?> trace) {
    return stacks.computeIfAbsent(trace, this::name);
  }

  /** Of the innermost frame that has a name. */
  int lineOf(List<?> trace) {
    int at = 0;
    while (at < trace.size() && ((String) trace.get(at + 1)).startsWith(ownFolder)) {
      at += FIELDS;
    }
    return at == trace.size() || trace.get(at + 3) == null
        ? 0
        : ((Long) trace.get(at + 3)).intValue();
  }

  /** The innermost line of the user's code; null if there is none. */
  String sourceOf(List<?> trace) {
    for (int at = 0; at < trace.size(); at += FIELDS) {
      String file = (String) trace.get(at + 1);
      if (trace.get(at + 3) != null && !library.matcher(file).lookingAt()) {
        String source = shortPaths.computeIfAbsent(file, this::shortPath) + ":" + trace.get(at + 3);
        return CONTROL.matcher(source).replaceAll(" ");
      }
    }
    return null;
  }

  /** What a thread that is blocked in this stack waits for. */
  String blockedState(Stack stack) {
    return knownStates.computeIfAbsent(stack, this::matchState);
  }

  private String matchState(Stack stack) {
    StringBuilder text = new StringBuilder();
    for (int depth = stack.depth() - 1; depth >= 0; depth--) {
      text.append(stack.frame(depth)).append('\n');
    }
    return states.keySet().stream()
        .filter(rule -> rule.matcher(text).lookingAt())
        .map(states::get)
        .findFirst()
        .orElse(Sample.WAITING);
  }

  private Stack name(List<?> trace) {
    List<String> frames = new ArrayList<>();
    boolean hasLogLine = trace.size() > FIELDS * MAX_DEPTH;
    for (int at = trace.size() - FIELDS; at >= 0; at -= FIELDS) {
      String function = (String) trace.get(at);
      String file = (String) trace.get(at + 1);
      if (!hasLogLine
          && !frames.isEmpty()
          && file.equals(loggingFile)
          && !function.equals("<module>")) {
        frames.add("[line " + trace.get(at + FIELDS + 3) + "]");
        hasLogLine = true;
      }
      if (!file.startsWith(ownFolder)) {
        String frame =
            function
                + " ("
                + shortPaths.computeIfAbsent(file, this::shortPath)
                + ":"
                + trace.get(at + 2)
                + ")";
        frames.add(
            at == FIELDS * MAX_DEPTH ? Stack.TRUNCATED : CONTROL.matcher(frame).replaceAll(" "));
      }
    }
    return new Stack(frames.toArray(new String[0]));
  }

  private String shortPath(String path) {
    Matcher prefix = installed.matcher(path);
    if (cell.matcher(path).lookingAt()) {
      return "<cell>";
    }
    if (prefix.lookingAt()) {
      return path.substring(prefix.end());
    }
    String entry =
        Arrays.stream(pathEntries)
            .filter(path::startsWith)
            .max(Comparator.comparingInt(String::length))
            .orElse("");
    String relative = path.substring(entry.length());
    // Python asks whether the folder is an imported package; from here, its marker file tells.
    boolean isPackage =
        !entry.isEmpty() && new File(entry + relative.split("/")[0], "__init__.py").exists();
    return isPackage || path.startsWith("<") ? relative : path.substring(path.lastIndexOf('/') + 1);
  }
}
