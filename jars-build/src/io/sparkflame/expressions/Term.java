package io.sparkflame.expressions;

import java.util.ArrayList;
import java.util.List;

/** An expression of an operator, or a part of one. It holds none of Spark's objects. */
public final class Term {
  private static final String SUFFIX = " (expression)";
  private static final String SHARED = "shared: ";
  private static final int MAX_TEXT = 160;
  private static final int MAX_ALIAS = 60;

  /** Its operator's index among those of its part of the plan. */
  public final int operator;

  /** Null for a whole expression, such as one column of a projection. */
  public final Term parent;

  /** Redacted; null for a part that is too large, or too technical, to be worth a frame. */
  private final String text;

  /** Null if it has no name of its own. */
  public String alias;

  /** Spark computes it once for several places. */
  public boolean isShared;

  /** Of a whole expression: how many its operator computes. */
  public int among;

  /** Such as etl.py:42; null if it is not known. */
  public String source;

  public Term(int operator, Term parent, String text) {
    this.operator = operator;
    this.parent = parent;
    this.text = text == null ? null : shorten(text, MAX_TEXT);
  }

  /** What its time counts towards: the whole expression, or the shared part that it lies in. */
  public Term whole() {
    return parent == null || isShared && text != null ? this : parent.whole();
  }

  /** Its own source, or else that of what it is part of. */
  public String nearestSource() {
    return source != null || parent == null ? source : parent.nearestSource();
  }

  public boolean isWithin(Term other) {
    return this == other || parent != null && parent.isWithin(other);
  }

  public boolean isLike(Term other) {
    return operator == other.operator && text.equals(other.text);
  }

  /** Itself, or the nearest expression around it that has a text. */
  public Term shown() {
    return text == null ? parent.shown() : this;
  }

  public String name() {
    if (isShared) {
      return SHARED + text;
    }
    return alias == null ? text : text + " AS " + shorten(alias, MAX_ALIAS);
  }

  public String frame() {
    return name() + SUFFIX;
  }

  /** The smallest expression that holds all of them; null if there is none. */
  public static Term around(List<Term> terms) {
    List<Term> others = new ArrayList<>(terms);
    if (others.isEmpty() || others.contains(null)) {
      return null;
    }
    for (Term around = others.get(0); around != null; around = around.parent) {
      Term candidate = around;
      others.removeIf(each -> each.isWithin(candidate));
      if (others.isEmpty()) {
        Term whole = around.whole();
        return terms.stream().allMatch(each -> each.whole() == whole) ? around : null;
      }
    }
    return null;
  }

  /** Both ends tell more than the start alone: the outer function, and its last arguments. */
  private static String shorten(String text, int length) {
    // A folded profile ends a frame at a semicolon, and a stack at a line's end.
    String flat = text.replace(';', ',').replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    if (flat.codePointCount(0, flat.length()) <= length) {
      return flat;
    }
    int head = flat.offsetByCodePoints(0, length / 2);
    int tail = flat.offsetByCodePoints(flat.length(), -(length - length / 2 - 5));
    return flat.substring(0, head) + " ... " + flat.substring(tail);
  }
}
