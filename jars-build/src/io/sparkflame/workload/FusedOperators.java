package io.sparkflame.workload;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells which operators a generated method holds. Spark fuses the operators of a loop into one
 * method, and splits some out again by rules that a plan does not show, so all that may be in the
 * method are named.
 */
final class FusedOperators {
  private static final Pattern MAIN_LOOP =
      Pattern.compile("processNext|<?init>?|wholestagecodegen_.*");
  private static final Pattern INPUT_LOOP =
      Pattern.compile("\\w+_(doAggregateWith(out)?Keys|addToSorter)_.*");

  private FusedOperators() {}

  /** Takes one class's operators, the topmost first. The result is in the order of the rows. */
  static List<Operator> operatorsIn(String innerClass, String method, List<Operator> generated) {
    Set<Operator> held = new LinkedHashSet<>();
    if (innerClass.isEmpty() && MAIN_LOOP.matcher(method).matches()) {
      addLoopEndingIn(generated.get(0), held);
      return new ArrayList<>(held);
    }
    String prefix = (method.contains("_") ? method : innerClass).split("_", 2)[0];
    for (Operator owner : generated) {
      if (!owner.hasPrefix(prefix)) {
        continue;
      }
      if (INPUT_LOOP.matcher(method).matches()) {
        addInputOf(owner, held);
      }
      held.add(owner);
      if (method.contains("KeysOutput") || method.contains("_doConsume") && !owner.blocks()) {
        addConsumersOf(owner, held);
      }
    }
    return new ArrayList<>(held);
  }

  /** Whether the method goes through rows, and so holds the code of several operators. */
  static boolean isLoop(String method) {
    return MAIN_LOOP.matcher(method).matches()
        || INPUT_LOOP.matcher(method).matches()
        || method.contains("KeysOutput")
        || method.contains("_doConsume");
  }

  private static void addLoopEndingIn(Operator last, Set<Operator> held) {
    if (!last.blocks()) {
      addInputOf(last, held);
    }
    held.add(last);
  }

  private static void addInputOf(Operator operator, Set<Operator> held) {
    for (Operator child : operator.children) {
      if (child.sharesClassWith(operator)) {
        addLoopEndingIn(child, held);
      }
    }
  }

  private static void addConsumersOf(Operator operator, Set<Operator> held) {
    Operator next = operator.parent;
    while (next != null && next.sharesClassWith(operator)) {
      held.add(next);
      next = next.blocks() ? null : next.parent;
    }
  }
}
