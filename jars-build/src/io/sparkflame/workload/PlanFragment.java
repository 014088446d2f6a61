package io.sparkflame.workload;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The operators between a plan's exchanges: what one stage runs. */
final class PlanFragment {
  /** Parents before their children. */
  final List<Operator> operators = new ArrayList<>();

  /** The ids of their metrics' accumulators, which the tasks that run them report. */
  final Set<Long> metrics = new HashSet<>();

  /** The operator that takes its rows away, such as an exchange; null at the plan's root. */
  Operator outlet;

  FragmentNames names;

  /** All whose code its stage runs. Expressions know their operator by its index here. */
  List<Operator> withOutlet() {
    List<Operator> all = new ArrayList<>(operators);
    if (outlet != null) {
      all.add(outlet);
    }
    return all;
  }

  List<Operator> generatedAs(int codegen) {
    return operators.stream().filter(each -> each.codegen == codegen).collect(Collectors.toList());
  }
}
