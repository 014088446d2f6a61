package io.sparkflame.expressions;

import java.util.ArrayList;
import java.util.List;

/** Whose code a line of generated source is. */
public final class Place {
  public static final int NO_OPERATOR = -1;
  public static final Place UNKNOWN = new Place(NO_OPERATOR, null);

  /** An index among the operators of one part of the plan. */
  public final int operator;

  /** Null for the operator's own code. */
  public final Term term;

  public Place(int operator, Term term) {
    this.operator = operator;
    this.term = term;
  }

  /** What is true of every one of the places. */
  public static Place agreedBy(List<Place> places) {
    if (places.size() == 1) {
      return places.get(0);
    }
    List<Term> terms = new ArrayList<>();
    for (Place place : places) {
      if (place.operator != places.get(0).operator) {
        return UNKNOWN;
      }
      terms.add(place.term);
    }
    return places.isEmpty() ? UNKNOWN : new Place(places.get(0).operator, Term.around(terms));
  }
}
