package io.sparkflame.workload;

import io.sparkflame.expressions.Term;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What is known of a fragment's expressions. It outlasts the versions of a plan. */
final class FragmentNames {
  private static final int MAX_LISTED = 100;

  final Map<String, CodeUnit> units = new HashMap<>();

  /** Those that have had a sample, by operator and name. */
  private final Map<String, Term> sampled = new LinkedHashMap<>();

  /** Returns whether it is new to the list. */
  boolean list(Term term) {
    return sampled.size() < MAX_LISTED
        && sampled.putIfAbsent(term.operator + " " + term.name(), term) == null;
  }

  List<Object> describe(int operator) {
    List<Object> listed = new ArrayList<>();
    for (Term term : sampled.values()) {
      if (term.operator == operator) {
        listed.add(
            Json.object("text", term.name(), "source", term.nearestSource(), "among", term.among));
      }
    }
    return listed;
  }
}
