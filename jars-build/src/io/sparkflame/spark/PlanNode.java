package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A SparkPlanInfo, whose methods' types differ between Scala versions. */
public final class PlanNode {
  private final Object info;

  PlanNode(Object info) {
    this.info = info;
  }

  public String name() throws ReflectiveOperationException {
    return ((String) Reflect.call(info, "nodeName")).trim();
  }

  public String text() throws ReflectiveOperationException {
    return (String) Reflect.call(info, "simpleString");
  }

  /** The ids of its metrics' accumulators. */
  public List<Long> metricIds() throws ReflectiveOperationException {
    List<Long> ids = new ArrayList<>();
    for (Object metric : Reflect.elements(Reflect.call(info, "metrics"), Object.class)) {
      ids.add((Long) Reflect.call(metric, "accumulatorId"));
    }
    return ids;
  }

  public List<PlanNode> children() throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(info, "children"), Object.class).stream()
        .map(PlanNode::new)
        .collect(Collectors.toList());
  }
}
