package io.sparkflame.workload;

import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Puts operators' names into one stack. Generated code is renamed, and a frame is added where any
 * other operator takes over. Wherever the plan allows two readings, nothing changes.
 */
final class OperatorFrames {
  private static final String ADDED = " (operator)";

  /** The parts of the plan that may run at this depth. */
  private List<PlanFragment> fragments;

  private final List<PlanFragment> upstream;
  private final Interner<String> texts;
  private final List<String> frames = new ArrayList<>();

  /** The name of whatever runs at this depth; null while that is unknown. */
  private String label;

  /** The lowest operator that the stack has passed through; null if others may lie between. */
  private Operator place;

  private boolean isReadingPython;

  /** The stack is in the generated class that reads an RDD. What that calls is another plan's. */
  private boolean isReadingRdd;

  /** The stack may have skipped operators, so it may be in either plan. */
  private boolean mayBeUpstream;

  private OperatorFrames(StageRun stage, Interner<String> texts) {
    this.texts = texts;
    upstream = stage.upstream;
    List<PlanFragment> own = new ArrayList<>(stage.fragments);
    own.removeAll(upstream);
    fragments = own.isEmpty() ? upstream : own;
  }

  static Stack name(
      Stack stack, StageRun stage, Function<String, FrameRole> roles, Interner<String> texts) {
    OperatorFrames named = new OperatorFrames(stage, texts);
    for (int depth = 0; depth < stack.depth(); depth++) {
      named.frames.add(named.follow(stack.frame(depth), roles.apply(stack.frame(depth))));
    }
    return new Stack(named.frames.toArray(new String[0]));
  }

  private String follow(String frame, FrameRole role) {
    if (isReadingRdd && frame.endsWith(".hasNext")) {
      fragments = upstream;
      mayBeUpstream = false;
      place = null;
      isReadingRdd = false;
    }
    switch (role.kind) {
      case FUSED:
        enterFused(role);
        return renamed(frame, role);
      case HELPER:
        return renamed(frame, role);
      case SET_UP:
        place = null;
        mayBeUpstream = fragments != upstream;
        break;
      case SHUFFLE_WRITE:
        enterShuffleWrite();
        break;
      case SHUFFLE_READ:
        enter("Exchange read", null);
        break;
      case PYTHON_READER:
      case PYTHON:
        enterPython(role.kind == FrameRole.Kind.PYTHON_READER);
        break;
      case OPERATOR:
        enterOneOf(each -> each.codegen == 0 && role.names.matcher(each.name).matches());
        break;
      default:
    }
    return frame;
  }

  private String renamed(String frame, FrameRole role) {
    return label == null ? frame : texts.intern(label + " (" + role.brief + ")");
  }

  private void enterFused(FrameRole role) {
    List<List<Operator>> classes = new ArrayList<>();
    fragments.forEach(fragment -> classes.add(fragment.generatedAs(role.codegen)));
    if (mayBeUpstream) {
      upstream.forEach(fragment -> classes.add(fragment.generatedAs(role.codegen)));
    }
    classes.removeIf(List::isEmpty);
    isReadingRdd =
        classes.size() == 1
            && classes.get(0).stream().anyMatch(Operator::readsRdd)
            && fragments != upstream;
    List<Operator> held =
        classes.size() == 1
            ? FusedOperators.operatorsIn(role.innerClass, role.method, classes.get(0))
            : Collections.emptyList();
    label =
        held.isEmpty()
            ? null
            : held.stream().map(each -> each.label).distinct().collect(Collectors.joining(" + "));
    place = held.isEmpty() ? null : classes.get(0).get(0);
    isReadingPython = false;
  }

  private void enterShuffleWrite() {
    for (PlanFragment fragment : fragments) {
      if (fragment.outlet != null && fragment.outlet.name.equals("Exchange")) {
        enter("Exchange write", fragment.outlet);
        return;
      }
    }
  }

  /** A reader within a reader belongs to the next Python operator down. */
  private void enterPython(boolean isReader) {
    if (place == null || !place.isPython() || isReader && isReadingPython) {
      enterOneOf(Operator::isPython);
    }
    isReadingPython |= isReader;
  }

  private void enterOneOf(Predicate<Operator> wanted) {
    if (place != null && !place.isPython() && wanted.test(place)) {
      return;
    }
    List<Operator> found = new ArrayList<>();
    if (place == null) {
      fragments.forEach(each -> each.operators.stream().filter(wanted).forEach(found::add));
    } else {
      addNearestBelow(place, wanted, found);
    }
    if (found.stream().map(each -> each.label).distinct().count() == 1) {
      enter(found.get(0).label, found.size() == 1 ? found.get(0) : null);
    } else if (!found.isEmpty()) {
      label = null;
      place = null;
    }
  }

  private void addNearestBelow(Operator top, Predicate<Operator> wanted, List<Operator> found) {
    for (Operator child : top.children) {
      if (!fragments.contains(child.fragment)) {
        continue;
      }
      if (wanted.test(child)) {
        found.add(child);
      } else {
        addNearestBelow(child, wanted, found);
      }
    }
  }

  private void enter(String name, Operator operator) {
    if (!name.equals(label)) {
      frames.add(texts.intern(name + ADDED));
      isReadingPython = false;
    }
    label = name;
    place = operator;
  }
}
