package io.sparkflame.workload;

import io.sparkflame.redaction.Redactor;
import io.sparkflame.spark.PlanNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One version of a query's physical plan, without the nodes that only wrap others. */
final class Plan {
  static final Pattern CODEGEN = Pattern.compile("WholeStageCodegen \\((\\d{1,9})\\)");

  private static final int MAX_OPERATORS = 1000;
  private static final int MAX_DETAIL = 300;
  private static final Pattern WRAPPER =
      Pattern.compile("InputAdapter|\\w+QueryStage|AdaptiveSparkPlan");
  private static final Pattern BOUNDARY = Pattern.compile("\\w*Exchange|Subquery\\w*");

  /** Each of these brings a plan that numbers its generated classes from 1 again. */
  private static final Pattern NESTS =
      Pattern.compile("\\w*Subquery\\w*|InMemoryTableScan|Scan (ExistingRDD|In-memory).*|Scan");

  /** Parents before their children. */
  final List<Operator> operators = new ArrayList<>();

  final List<PlanFragment> fragments = new ArrayList<>();
  boolean isCut;

  /** Whether a generated class's number is enough to find its operators. */
  private boolean numbersAreUnique = true;

  private final Redactor redactor;

  /** The live node of the class whose topmost operator is read next. */
  private PlanNode wholeStage;

  Plan(PlanNode root, Redactor redactor) throws ReflectiveOperationException {
    this.redactor = redactor;
    read(root, null, 0, newFragment(null));
    redact(redactor);
  }

  void redact(Redactor by) {
    List<String> safe =
        by.applyToPlan(
            operators.stream().map(each -> each.detail).collect(Collectors.toList()), MAX_DETAIL);
    for (int index = 0; index < safe.size(); index++) {
      operators.get(index).detail = safe.get(index);
    }
  }

  /** The fragments that a stage runs, going by its accumulators or else by its classes. */
  List<PlanFragment> fragmentsOf(Set<Long> accumulators, Set<Integer> codegens) {
    List<PlanFragment> found = new ArrayList<>(fragments);
    found.removeIf(fragment -> Collections.disjoint(accumulators, fragment.metrics));

    if (accumulators.isEmpty() && numbersAreUnique && !isCut) {
      operators.stream()
          .filter(each -> codegens.contains(each.codegen))
          .map(each -> each.fragment)
          .distinct()
          .forEach(found::add);
    }
    return found;
  }

  /** Spark prints its kind of index, and then the paths in brackets. */
  private String pathIn(String location) {
    return location == null
        ? null
        : redactor.apply(location.replaceFirst("^[^\\[]*\\[(.*?)\\]?$", "$1"), MAX_DETAIL);
  }

  private PlanFragment newFragment(Operator outlet) {
    PlanFragment fragment = new PlanFragment();
    fragment.outlet = outlet;
    fragments.add(fragment);
    return fragment;
  }

  private void read(PlanNode node, Operator parent, int codegen, PlanFragment fragment)
      throws ReflectiveOperationException {
    if (operators.size() >= MAX_OPERATORS) {
      isCut = true;
      return;
    }
    String name = node.name();
    Matcher generated = CODEGEN.matcher(name);
    boolean isBoundary = BOUNDARY.matcher(name).matches();
    boolean nests = NESTS.matcher(name).matches();
    numbersAreUnique &= !nests;
    Map<Long, String> metrics = node.metrics();
    if (!isBoundary) {
      fragment.metrics.addAll(metrics.keySet());
    }

    Operator above = parent;
    int codegenBelow = 0;
    PlanFragment below = fragment;
    if (generated.matches()) {
      codegenBelow = Integer.parseInt(generated.group(1));
      wholeStage = node.isLive() ? node : null;
    } else if (!WRAPPER.matcher(name).matches()) {
      String detail = node.text();
      above =
          new Operator(
              redactor.hidePatterns(name),
              redactor.hidePatterns(detail),
              parent,
              isBoundary ? 0 : codegen,
              fragment);
      // The number is the kind of function: a plain UDF, though its rows travel in Arrow batches.
      above.callsPythonByRow =
          name.equals("BatchEvalPython")
              || name.equals("ArrowEvalPython") && detail.endsWith(", 101");
      for (Map.Entry<Long, String> metric : metrics.entrySet()) {
        if (OperatorMetrics.STORED.containsKey(metric.getValue())) {
          above.metrics.put(
              metric.getKey(), (String) OperatorMetrics.STORED.get(metric.getValue()));
        }
      }
      above.path = name.startsWith("Scan ") ? pathIn(node.location()) : null;
      above.live = node.isLive() ? node : null;
      above.wholeStage = wholeStage;
      wholeStage = null;
      operators.add(above);
      fragment.operators.add(above);
      if (parent != null) {
        parent.children.add(above);
      }
      codegenBelow = isBoundary || nests ? 0 : codegen;
      below = isBoundary || nests ? newFragment(above) : fragment;
    }
    // What is reused is listed where it first appears.
    if (!name.startsWith("Reused")) {
      for (PlanNode child : node.children()) {
        read(child, above, codegenBelow, below);
      }
    }
  }
}
