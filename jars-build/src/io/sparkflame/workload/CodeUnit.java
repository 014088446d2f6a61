package io.sparkflame.workload;

import io.sparkflame.expressions.CodeMap;
import io.sparkflame.expressions.InterpretedTerms;
import io.sparkflame.spark.FragmentCode;
import java.util.Collections;
import java.util.List;

/** What is traced to expressions in one go: a fragment's generated classes of one name. */
final class CodeUnit {
  /** The name of the unit that holds a fragment's interpreted expressions instead. */
  static final String INTERPRETED = "";

  final String name;
  final PlanFragment fragment;

  /** The queries whose live plans may hold the fragment. */
  final List<QueryRun> queries;

  /** The sampled time in it so far. */
  volatile long micros;

  volatile List<CodeMap> maps = Collections.emptyList();
  volatile InterpretedTerms interpreted;
  volatile boolean isMapped;

  /** Why it is not mapped, once that has been tried. */
  volatile String problem;

  CodeUnit(String name, PlanFragment fragment, List<QueryRun> queries) {
    this.name = name;
    this.fragment = fragment;
    this.queries = queries;
  }

  boolean isHelper() {
    return FragmentCode.HELPERS.contains(name);
  }
}
