package io.sparkflame.spark;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import scala.Option;

/**
 * A node of a plan: a SparkPlanInfo from an event, or the job's live SparkPlan, which is only read.
 * Their methods' types differ between Scala versions.
 */
public final class PlanNode {
  /** The nodes that hold a plan, but not as a child, and the way to it. */
  private static final String[][] HOLDERS = {
    {"AdaptiveSparkPlan", "executedPlan"},
    {"\\w+QueryStage", "plan"},
    {"InMemoryTableScan|Scan In-memory.*", "relation", "cachedPlan"},
  };

  private final Object node;
  private final boolean isLive;

  PlanNode(Object info) {
    this(info, false);
  }

  private PlanNode(Object node, boolean isLive) {
    this.node = node;
    this.isLive = isLive;
  }

  static PlanNode live(Object plan) {
    return new PlanNode(plan, true);
  }

  Object live() {
    return node;
  }

  public boolean isLive() {
    return isLive;
  }

  public String name() throws ReflectiveOperationException {
    return ((String) Reflect.call(node, "nodeName")).trim();
  }

  /** Empty for a live node, whose text is known from the event. */
  public String text() throws ReflectiveOperationException {
    return isLive ? "" : (String) Reflect.call(node, "simpleString");
  }

  /** Where a scan's files are, as Spark prints it; null for any other node. */
  public String location() throws ReflectiveOperationException {
    Object location =
        isLive ? null : Reflect.call(Reflect.call(node, "metadata"), "get", "Location");
    return location == null || ((Option<?>) location).isEmpty()
        ? null
        : (String) ((Option<?>) location).get();
  }

  /** The names of its metrics, by their accumulators' ids. A live node gives no names. */
  public Map<Long, String> metrics() throws ReflectiveOperationException {
    Object metrics = Reflect.call(node, "metrics");
    Map<Long, String> ids = new HashMap<>();
    for (Object metric :
        Reflect.elements(isLive ? Reflect.call(metrics, "values") : metrics, Object.class)) {
      ids.put(
          (Long) Reflect.call(metric, isLive ? "id" : "accumulatorId"),
          isLive ? "" : (String) Reflect.call(metric, "name"));
    }
    return ids;
  }

  public List<PlanNode> children() throws ReflectiveOperationException {
    return (isLive ? liveChildren() : elements("children"))
        .stream().map(child -> new PlanNode(child, isLive)).collect(Collectors.toList());
  }

  private List<Object> liveChildren() throws ReflectiveOperationException {
    for (String[] holder : HOLDERS) {
      if (name().matches(holder[0])) {
        Object held = node;
        for (int step = 1; step < holder.length; step++) {
          held = Reflect.call(held, holder[step]);
        }
        return Collections.singletonList(held);
      }
    }
    List<Object> children = elements("children");
    children.addAll(elements("subqueries"));
    return children;
  }

  private List<Object> elements(String method) throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(node, method), Object.class);
  }
}
