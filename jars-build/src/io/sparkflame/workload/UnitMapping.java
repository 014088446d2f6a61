package io.sparkflame.workload;

import io.sparkflame.expressions.CodeMap;
import io.sparkflame.expressions.Unmapped;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sources.Lineage;
import io.sparkflame.spark.FragmentCode;
import io.sparkflame.spark.LiveQuery;
import io.sparkflame.spark.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Maps one unit of code, from the live operators that the job's plan has for its fragment. */
final class UnitMapping {
  private final CodeUnit unit;
  private final LiveQuery query;
  private final List<Operator> operators;
  private final FragmentCode code;

  /** The indexes of the operators that may have code in the unit. */
  private final List<Integer> wanted = new ArrayList<>();

  private UnitMapping(CodeUnit unit, LiveQuery query, PlanFragment live, FragmentCode code) {
    this.unit = unit;
    this.query = query;
    this.code = code;
    operators = live.withOutlet();
    int codegen = FrameRole.codegenOf(unit.name);
    for (int index = 0; index < operators.size(); index++) {
      Operator operator = operators.get(index);
      // An exchange works out its keys where it is written, and nothing where it is read.
      boolean worksHere = operator.name.equals("Exchange") == (operator == live.outlet);
      if (worksHere && (codegen < 0 || operator.codegen == codegen)) {
        wanted.add(index);
      }
    }
  }

  /** Null if the query's plan does not hold the fragment. */
  static UnitMapping of(CodeUnit unit, LiveQuery query, Lineage lineage, Redactor general)
      throws ReflectiveOperationException {
    Redactor redactor = query.redactor(general);
    Plan plan = new Plan(query.plan(), redactor);
    for (PlanFragment live : plan.fragments) {
      if (live.metrics.equals(unit.fragment.metrics) && names(live).equals(names(unit.fragment))) {
        FragmentCode code =
            new FragmentCode(nodes(live.withOutlet()), nodes(plan.operators), redactor, lineage);
        return new UnitMapping(unit, query, live, code);
      }
    }
    return null;
  }

  /** In nodes of expressions. */
  int size() throws ReflectiveOperationException {
    int size = 0;
    for (int index : wanted) {
      size += code.size(index);
    }
    return size;
  }

  void run() throws Exception {
    query.inSession(
        () -> {
          if (unit.name.equals(CodeUnit.INTERPRETED)) {
            unit.interpreted = code.interpreted(wanted);
          } else {
            unit.maps = maps();
          }
          return null;
        });
  }

  private List<CodeMap> maps() throws Exception {
    List<CodeMap> maps = new ArrayList<>();
    if (unit.isHelper()) {
      for (int index : wanted) {
        maps.addAll(code.helpers(index, operators.get(index).codegen > 0, unit.name));
      }
    } else if (FrameRole.codegenOf(unit.name) < 0 || wanted.isEmpty()) {
      throw new Unmapped("its class does not say which part of the plan it is");
    } else {
      maps.add(code.fused(operators.get(wanted.get(0)).wholeStage, unit.name));
    }
    return maps;
  }

  private static List<String> names(PlanFragment fragment) {
    return fragment.operators.stream().map(each -> each.name).collect(Collectors.toList());
  }

  private static List<PlanNode> nodes(List<Operator> operators) {
    return operators.stream().map(each -> each.live).collect(Collectors.toList());
  }
}
