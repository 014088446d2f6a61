package io.sparkflame.workload;

import io.sparkflame.expressions.CodeMap;
import io.sparkflame.expressions.GeneratedFrame;
import io.sparkflame.expressions.InterpretedTerms;
import io.sparkflame.expressions.Place;
import io.sparkflame.expressions.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Follows which expression is running at each depth of one stack. */
final class ExpressionFrames {
  /** What runs at some depth. */
  static final class Found {
    final PlanFragment fragment;
    final Operator operator;

    /** Null in the operator's own code. */
    final Term term;

    Found(PlanFragment fragment, int operator, Term term) {
      this.fragment = fragment;
      this.operator = fragment.withOutlet().get(operator);
      this.term = term;
    }
  }

  /** The innermost expression so far; null outside any. */
  Found current;

  /** What its time counts towards. */
  Term whole;

  private final List<String> shown = new ArrayList<>();

  /** Null unless the code of exactly one operator fits the frame. */
  static Found inGenerated(GeneratedFrame frame, List<PlanFragment> fragments) {
    Found found = null;
    for (PlanFragment fragment : fragments) {
      CodeUnit unit = fragment.names.units.get(frame.className);
      List<Place> places = new ArrayList<>();
      for (CodeMap map : unit == null ? new ArrayList<CodeMap>() : unit.maps) {
        places.addAll(map.places(frame));
      }
      Place place = areTwins(places, fragment) ? places.get(0) : Place.agreedBy(places);
      if (!places.isEmpty() && (found != null || place.operator == Place.NO_OPERATOR)) {
        return null;
      }
      found = places.isEmpty() ? found : new Found(fragment, place.operator, place.term);
    }
    return found;
  }

  /** The branches of a union often compute the same, and then their frames are the same too. */
  private static boolean areTwins(List<Place> places, PlanFragment fragment) {
    Set<List<String>> frames = new HashSet<>();
    for (Place place : places) {
      if (place.term == null) {
        return false;
      }
      Term term = place.term;
      String operator = fragment.withOutlet().get(place.operator).label;
      frames.add(
          Arrays.asList(operator, term.whole().name(), term.shown().name(), term.nearestSource()));
    }
    return frames.size() == 1;
  }

  /** Null unless one expression alone, of those that may run here, is of that class. */
  Found interpreted(String className, List<PlanFragment> fragments) {
    Found found = null;
    for (PlanFragment fragment : fragments) {
      CodeUnit unit = fragment.names.units.get(CodeUnit.INTERPRETED);
      InterpretedTerms terms = unit == null ? null : unit.interpreted;
      Term term = terms == null ? null : terms.find(className, each -> mayRun(fragment, each));
      if (term != null && found != null) {
        return null;
      }
      found = term == null ? found : new Found(fragment, term.operator, term);
    }
    return found;
  }

  /** Each unit has terms of its own, so the same expression is known by its name. */
  private boolean mayRun(PlanFragment fragment, Term term) {
    if (current == null) {
      return true;
    }
    Term around = term;
    while (around != null && !around.shown().isLike(current.term.shown())) {
      around = around.parent;
    }
    return fragment == current.fragment && around != null;
  }

  /** The frames to add for it: its whole expression, and the part that runs. */
  List<String> enter(Found found) {
    boolean isPart = current != null && mayRun(found.fragment, found.term);
    whole = isPart && !found.term.whole().isShared ? whole : found.term.whole();
    current = found;
    List<String> frames = new ArrayList<>(2);
    frames.add(whole.frame());
    if (!found.term.shown().isLike(whole)) {
      frames.add(found.term.shown().frame());
    }
    frames.removeAll(shown);
    shown.addAll(frames);
    return frames;
  }

  void leave() {
    current = null;
    whole = null;
    shown.clear();
  }
}
