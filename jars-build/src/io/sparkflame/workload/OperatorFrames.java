package io.sparkflame.workload;

import io.sparkflame.expressions.GeneratedFrame;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CodeOffsets;
import io.sparkflame.workload.ExpressionFrames.Found;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Puts operators' and expressions' names into one stack. Generated code is renamed, and a frame is
 * added where any other operator takes over. Wherever the plan allows two readings, nothing
 * changes.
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

  /** The one operator whose code the last fused frame was in; null if that is unknown. */
  private Operator fusedIn;

  /** The operator that the label stands for, if it stands for one. */
  private Operator running;

  private Stack result;

  final ExpressionFrames expressions = new ExpressionFrames();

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

  static OperatorFrames name(
      Stack stack, StageRun stage, Function<String, FrameRole> roles, Interner<String> texts) {
    OperatorFrames named = new OperatorFrames(stage, texts);
    for (int depth = 0; depth < stack.depth(); depth++) {
      String frame = CodeOffsets.without(stack.frame(depth));
      FrameRole role = roles.apply(frame);
      named.followRdd(frame);
      if (role.brief == null) {
        named.follow(role);
        named.frames.add(frame);
      } else {
        named.followGenerated(frame, role, GeneratedFrame.at(stack, depth));
      }
    }
    named.result = new Stack(named.frames.toArray(new String[0]));
    return named;
  }

  Stack stack() {
    return result;
  }

  /** The line of the innermost expression or operator; null if that is unknown. */
  String source() {
    String source = expressions.current == null ? null : expressions.current.term.nearestSource();
    return source == null && running != null ? running.source : source;
  }

  private void followRdd(String frame) {
    if (isReadingRdd && frame.endsWith(".hasNext")) {
      fragments = upstream;
      mayBeUpstream = false;
      place = null;
      isReadingRdd = false;
    }
  }

  private void followGenerated(String frame, FrameRole role, GeneratedFrame generated) {
    Found found = null;
    if (role.kind == FrameRole.Kind.HELPER) {
      found = ExpressionFrames.inGenerated(generated, fragments);
      if (found != null) {
        enterOperatorOf(found);
      }
    } else {
      Operator caller = fusedIn;
      List<Operator> held = enterFused(role);
      if (place != null) {
        found = ExpressionFrames.inGenerated(generated, Collections.singletonList(place.fragment));
      }
      fusedIn = found == null ? null : found.operator;
      // A method that Spark has split off, and that nobody has marked, works for its caller.
      if (found == null && held.contains(caller) && !FusedOperators.isLoop(role.method)) {
        fusedIn = caller;
      }
      label = fusedIn == null ? label : fusedIn.label;
      running = fusedIn == null && held.size() == 1 ? held.get(0) : fusedIn;
      if (fusedIn != caller) {
        expressions.leave();
      }
    }
    frames.add(label == null ? frame : texts.intern(label + " (" + role.brief + ")"));
    enterExpression(found);
  }

  private void enterOperatorOf(Found found) {
    if (found.operator != found.fragment.outlet) {
      enter(found.operator.label, found.operator);
    } else {
      enterShuffleWrite();
    }
  }

  private void enterExpression(Found found) {
    if (found != null && found.term != null) {
      expressions.enter(found).forEach(frame -> frames.add(texts.intern(frame)));
    }
  }

  private void follow(FrameRole role) {
    Found found =
        role.interpreted == null ? null : expressions.interpreted(role.interpreted, fragments);
    if (found != null) {
      enterOperatorOf(found);
      enterExpression(found);
      return;
    }
    switch (role.kind) {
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
  }

  /** Returns the operators that the method may hold. */
  private List<Operator> enterFused(FrameRole role) {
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
    return held;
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
      running = null;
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
      expressions.leave();
    }
    label = name;
    place = operator;
    running = operator;
  }
}
