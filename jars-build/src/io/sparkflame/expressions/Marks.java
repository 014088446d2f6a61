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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Marks that say who wrote each part of some generated code. Code that was made again with them
 * tells whose each line of the real source is, provided that the two are otherwise the same.
 */
public final class Marks {
  /** Each mark is one character from this range, which generated code does not use. */
  private static final char FIRST_MARK = 0x3400;

  private static final char LAST_MARK = 0xd7ff;

  private static final Pattern COMMENT = Pattern.compile("/\\*.*?\\*/");
  private static final Pattern QUOTED =
      Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|//.*");

  /** The variable that a statement sets, or the method that it calls, with its maker's prefix. */
  private static final Pattern SUBJECT =
      Pattern.compile(
          "(?:(?:while|for) ?\\( ?)?(?:final )?(?:[\\w.$\\[\\]<>]+ )?"
              + "([a-z][A-Za-z]*)_(?!mutableStateArray)");

  private enum Kind {
    OPERATOR,
    START,
    END
  }

  private static final class Mark {
    final Kind kind;
    final Place place;

    /** The character that it stands in for, which may be another mark. */
    final char hidden;

    Mark(Kind kind, Place place, char hidden) {
      this.kind = kind;
      this.place = place;
      this.hidden = hidden;
    }
  }

  private final List<Mark> marks = new ArrayList<>();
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

  /** Spark splits code into methods by its length, so each mark takes the place of a character. */
  public String around(Term term, String code) {
    char[] text = code.toCharArray();
    int first = 0;
    int last = text.length - 1;
    while (first < last && !mayHide(text[first])) {
      first++;
    }
    while (first < last && !mayHide(text[last])) {
      last--;
    }
    if (first < last) {
      Place place = new Place(term.operator, term);
      text[first] = add(Kind.START, place, text[first]);
      text[last] = add(Kind.END, place, text[last]);
    }
    return new String(text);
  }

  /** Spark still has to find the spaces, margins and comments. */
  private static boolean mayHide(char each) {
    return each > ' ' && "|/*".indexOf(each) < 0;
  }

  /** For the start of an operator's code, whose variables have that prefix. */
  public String before(int operator, String prefix) {
    Place place = new Place(operator, null);
    prefixes.put(place, prefix);
    operatorsByPrefix.computeIfAbsent(prefix, each -> new HashSet<>()).add(operator);
    return String.valueOf(add(Kind.OPERATOR, place, ' '));
  }

  private char add(Kind kind, Place place, char hidden) {
    if (marks.size() > LAST_MARK - FIRST_MARK) {
      throw new Unmapped("it has too many expressions");
    }
    marks.add(new Mark(kind, place, hidden));
    return (char) (FIRST_MARK + marks.size() - 1);
  }

  private Mark markAt(char each) {
    int index = each - FIRST_MARK;
    return index >= 0 && index < marks.size() ? marks.get(index) : null;
  }

  public Piece read(String marked) {
    Piece piece = new Piece();
    Deque<Place> open = new ArrayDeque<>();
    Deque<Scope> scopes = new ArrayDeque<>();
    int depth = 0;
    for (String line : marked.split("\n")) {
      List<Place> held = new ArrayList<>();
      char[] text = line.toCharArray();
      for (int at = 0; at < text.length; at++) {
        for (Mark mark = markAt(text[at]); mark != null; mark = markAt(text[at])) {
          text[at] = mark.hidden;
          if (mark.kind == Kind.OPERATOR) {
            scopes.push(new Scope(mark.place, depth));
          } else if (mark.kind == Kind.START) {
            open.push(mark.place);
            held.add(mark.place);
          } else if (open.remove(mark.place)) {
            held.add(mark.place);
          }
        }
      }
      String code = bare(new String(text));
      if (code.isEmpty()) {
        continue;
      }
      // Where an expression starts or ends with a part of itself, the line is that part's.
      List<Place> all = new ArrayList<>(held);
      held.removeIf(x -> all.stream().anyMatch(y -> y.term != x.term && y.term.isWithin(x.term)));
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
    return code.startsWith("//") ? "" : code;
  }
}
