package io.sparkflame.workload;

import io.sparkflame.expressions.GeneratedFrame;
import io.sparkflame.expressions.InterpretedTerms;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Stack;
import io.sparkflame.spark.FragmentCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the units of code that a sample's time lies in. */
final class HotCode {
  /** Less than this, in a window, would be a note on every job that nobody could act on. */
  private static final long NOTED_MICROS = 500_000;

  private static final double NOTED_SHARE = 0.05;
  private static final String TOO_SHORT = "each piece of that code ran for less than 0.1 s";

  private HotCode() {}

  /** The innermost generated class, and the interpreted expressions if any run for its operator. */
  static List<CodeUnit> unitsOf(Stack stack, StageRun stage) {
    List<CodeUnit> units = new ArrayList<>(1);
    boolean interprets = false;
    boolean isInGenerated = false;
    for (int depth = stack.depth() - 1; depth >= 0; depth--) {
      String generated = GeneratedFrame.classAt(stack.frame(depth));
      if (generated != null && !isInGenerated) {
        isInGenerated = true;
        addUnits(generated, stage, units);
      }
      if (generated != null && FrameRole.codegenOf(generated) >= 0) {
        break;
      }
      if (!interprets && InterpretedTerms.classAt(stack.frame(depth)) != null) {
        interprets = true;
        addUnits(CodeUnit.INTERPRETED, stage, units);
      }
    }
    return units;
  }

  /** All that its samples could lie in. */
  static List<CodeUnit> allUnitsOf(StageRun stage) {
    List<CodeUnit> units = new ArrayList<>();
    if (stage.fragments.isEmpty()) {
      return units;
    }
    stage.codegens.forEach(codegen -> addUnits(FrameRole.FUSED_CLASS + codegen, stage, units));
    FragmentCode.HELPERS.forEach(name -> addUnits(name, stage, units));
    addUnits(CodeUnit.INTERPRETED, stage, units);
    return units;
  }

  private static void addUnits(String name, StageRun stage, List<CodeUnit> units) {
    // The others only move values, as from a row to an object.
    if (name.startsWith("Specific") && !FragmentCode.HELPERS.contains(name)) {
      return;
    }
    int codegen = FrameRole.codegenOf(name);
    for (PlanFragment fragment : stage.allFragments()) {
      if (codegen < 0 || !fragment.generatedAs(codegen).isEmpty()) {
        List<QueryRun> queries =
            stage.outer == null
                ? Collections.singletonList(stage.query)
                : Arrays.asList(stage.query, stage.outer);
        units.add(
            fragment.names.units.computeIfAbsent(
                name, key -> new CodeUnit(name, fragment, queries)));
      }
    }
  }

  /** Lets each class that was made again compare itself with the sample. */
  static void learnFrom(Stack stack, long samples, List<CodeUnit> units) {
    for (CodeUnit unit : units) {
      for (int depth = 0; !unit.maps.isEmpty() && depth < stack.depth(); depth++) {
        if (unit.name.equals(GeneratedFrame.classAt(stack.frame(depth)))) {
          GeneratedFrame frame = GeneratedFrame.at(stack, depth);
          unit.maps.forEach(map -> map.learnFrom(frame, samples));
        }
      }
    }
  }

  /** Adds up the time whose expressions have no names, by the reason. */
  static final class Gaps {
    private final Map<String, Long> byReason = new HashMap<>();
    private long total;

    void add(List<CodeUnit> units, long micros) {
      total += micros;
      if (!units.isEmpty() && units.stream().noneMatch(unit -> unit.isMapped)) {
        CodeUnit unit = units.get(units.size() - 1);
        String late = unit.micros < ExpressionMapper.HOT_MICROS ? TOO_SHORT : "they came too late";
        byReason.merge(unit.problem == null ? late : unit.problem, micros, Long::sum);
      }
    }

    void noteIn(Coverage coverage) {
      byReason.forEach(
          (reason, micros) -> {
            if (micros >= NOTED_MICROS && micros >= NOTED_SHARE * total) {
              coverage.note("some operators are shown without their expressions: " + reason);
            }
          });
    }
  }
}
