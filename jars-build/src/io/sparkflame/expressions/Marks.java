package io.sparkflame.expressions;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Comments that say who wrote each part of some generated code. Code that was made again with them
 * tells whose each line of the real source is, provided that the two are otherwise the same.
 */
public final class Marks {
  private static final Pattern FIRST_TOKEN = Pattern.compile("/\\*.*?\\*/|//|[\\w.$]+|\\S");
  private static final Pattern COMMENT = Pattern.compile("/\\*.*?\\*/");
  private static final Pattern NESTED = Pattern.compile("\\w*nestedClassInstance\\w*\\.");
  private static final Pattern QUOTED =
      Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|//.*");

  /** The variable that a statement sets, or the method that it calls, with its maker's prefix. */
  private static final Pattern SUBJECT =
      Pattern.compile(
          "(?:(?:while|for) ?\\( ?)?(?:final )?(?:[\\w.$\\[\\]<>]+ )?"
              + "([a-z][A-Za-z]*)_(?!mutableStateArray)");

  /** A job's own text cannot pass for a mark. */
  private final String key = "/*" + ThreadLocalRandom.current().nextInt(1 << 30);

  private final Pattern mark = Pattern.compile(Pattern.quote(key) + "([<>=])(\\d+)\\*/");
  private final List<Place> places = new ArrayList<>();
  private final Map<Place, String> prefixes = new HashMap<>();
  private final Map<String, Set<Integer>> operatorsByPrefix = new HashMap<>();

  /** Marked code as it would be without marks and comments, with a place for each line. */
  public static final class Piece {
    private final List<String> lines = new ArrayList<>();
    private final List<Place> places = new ArrayList<>();
  }

  /** The lines of a source that hold code. */
  public static final class Source {
    private final List<String> lines = new ArrayList<>();
    private final List<Integer> numbers = new ArrayList<>();
    private final int length;

    public Source(String text) {
      String[] all = text.split("\n");
      length = all.length;
      for (int index = 0; index < all.length; index++) {
        String code = bare(all[index]);
        if (!code.isEmpty()) {
          lines.add(code);
          numbers.add(index + 1);
        }
      }
    }

    /** The place of each line, by its number; null if a piece is not in this source. */
    public Place[] places(List<Piece> pieces, Place otherwise) {
      Place[] found = new Place[length + 1];
      Arrays.fill(found, otherwise);
      for (Piece piece : pieces) {
        int start = Collections.indexOfSubList(lines, piece.lines);
        if (start < 0) {
          return null;
        }
        for (int index = 0; index < piece.lines.size(); index++) {
          Place place = piece.places.get(index);
          found[numbers.get(start + index)] = place == Place.UNKNOWN ? otherwise : place;
        }
      }
      return found;
    }
  }

  /** An operator's code, which goes on to the end of the block that it starts in. */
  private static final class Scope {
    final Place place;
    final int depth;

    Scope(Place place, int depth) {
      this.place = place;
      this.depth = depth;
    }
  }

  /**
   * Spark splits code into methods by its length without comments and the space before them. So
   * each mark follows a token, where it changes no length.
   */
  public String around(Term term, String code) {
    Matcher first = FIRST_TOKEN.matcher(code);
    if (!first.find()) {
      return code;
    }
    int id = add(new Place(term.operator, term));
    return code.substring(0, first.end())
        + text('<', id)
        + code.substring(first.end())
        + text('>', id);
  }

  /** For the start of an operator's code, whose variables have that prefix. */
  public String before(int operator, String prefix) {
    Place place = new Place(operator, null);
    prefixes.put(place, prefix);
    operatorsByPrefix.computeIfAbsent(prefix, each -> new HashSet<>()).add(operator);
    return text('=', add(place));
  }

  private int add(Place place) {
    places.add(place);
    return places.size() - 1;
  }

  private String text(char kind, int id) {
    return key + kind + id + "*/";
  }

  public boolean areIn(String code) {
    return code.contains(key);
  }

  public Piece read(String marked) {
    Piece piece = new Piece();
    Deque<Place> open = new ArrayDeque<>();
    Deque<Scope> scopes = new ArrayDeque<>();
    int depth = 0;
    for (String line : marked.split("\n")) {
      List<Place> held = new ArrayList<>();
      for (Matcher found = mark.matcher(line); found.find(); ) {
        Place place = places.get(Integer.parseInt(found.group(2)));
        if (found.group(1).equals("=")) {
          scopes.push(new Scope(place, depth));
        } else if (found.group(1).equals("<")) {
          open.push(place);
          held.add(place);
        } else if (open.remove(place)) {
          held.add(place);
        }
      }
      String code = bare(line);
      if (code.isEmpty()) {
        continue;
      }
      if (held.isEmpty() && !open.isEmpty()) {
        held.add(open.peek());
      }
      piece.lines.add(code);
      piece.places.add(held.isEmpty() ? operatorAt(code, scopes) : Place.agreedBy(held));
      depth = leave(scopes, depth, code);
    }
    return piece;
  }

  /** Follows the line's braces, and returns the depth after it. */
  private static int leave(Deque<Scope> scopes, int before, String code) {
    int depth = before;
    for (char each : QUOTED.matcher(code).replaceAll("").toCharArray()) {
      depth += each == '{' ? 1 : each == '}' ? -1 : 0;
      while (!scopes.isEmpty() && scopes.peek().depth > depth) {
        scopes.pop();
      }
    }
    return depth;
  }

  /** Spark puts off reading a column until it is needed, so a name tells more than a position. */
  private Place operatorAt(String code, Deque<Scope> scopes) {
    Matcher subject = SUBJECT.matcher(code);
    Set<Integer> makers = subject.lookingAt() ? operatorsByPrefix.get(subject.group(1)) : null;
    if (makers == null) {
      return scopes.isEmpty() ? Place.UNKNOWN : scopes.peek().place;
    }
    for (Scope scope : scopes) {
      if (prefixes.get(scope.place).equals(subject.group(1))) {
        return scope.place;
      }
    }
    return makers.size() == 1 ? new Place(makers.iterator().next(), null) : Place.UNKNOWN;
  }

  private static String bare(String line) {
    String code = (line.contains("/*") ? COMMENT.matcher(line).replaceAll("") : line).trim();
    // A margin is left wherever Spark has not yet stripped the text around it.
    code = code.startsWith("|") && !code.startsWith("||") ? code.substring(1).trim() : code;
    // Marks make a class seem larger, so Spark may put a method into another nested class.
    code = code.contains("nestedClass") ? NESTED.matcher(code).replaceAll("") : code;
    return code.startsWith("//") ? "" : code;
  }
}
