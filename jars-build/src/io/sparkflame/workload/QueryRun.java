package io.sparkflame.workload;

import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sources.CallSites;
import io.sparkflame.sources.Lineage;
import io.sparkflame.sources.ScriptLines;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One SQL execution, with the latest version of its plan. */
final class QueryRun {
  private static final int MAX_STAGES = 500;

  final long id;
  final long start;
  final OperatorMetrics metrics = new OperatorMetrics();
  final List<StageRun> stages = new ArrayList<>();
  Plan plan;

  /** Milliseconds since the epoch; zero while it runs. */
  volatile long end;

  /** By what a fragment keeps from one version of the plan to the next. */
  private final Map<List<Object>, FragmentNames> names = new HashMap<>();

  /** Where its action was called; null if that is unknown. */
  String source;

  volatile Lineage lineage = Lineage.NONE;

  /** Null until the query as it was written has been seen; it says which values are secret. */
  Redactor redactor;

  private final String description;
  private final String site;
  private long storedEnd;

  QueryRun(long id, String description, String site, long start, Plan plan) {
    this.id = id;
    this.description = description;
    this.site = site;
    this.start = start;
    source = CallSites.sourceIn(site);
    replan(plan);
  }

  /** The script's line is known only from the properties of the query's first job. */
  void ranFor(ScriptLines.Moment moment) {
    source = moment.source == null ? source : moment.source;
    lineage = moment.lineage();
    findSources();
  }

  private void findSources() {
    plan.operators.forEach(each -> each.source = OperatorSources.of(each, lineage));
  }

  void add(StageRun stage) {
    if (stages.size() >= MAX_STAGES) {
      stages.remove(0);
    }
    stages.add(stage);
  }

  void replan(Plan adapted) {
    plan = adapted;
    names.values().removeIf(known -> known.units.isEmpty());
    for (PlanFragment fragment : plan.fragments) {
      List<Object> key = Arrays.asList(fragment.metrics, fragment.operators.size());
      fragment.names = names.computeIfAbsent(key, each -> new FragmentNames());
    }
    findSources();
    stages.forEach(StageRun::findInPlan);
  }

  void describeIn(WorkloadRecords workload, long now) {
    Map<PlanFragment, List<Integer>> runBy = new HashMap<>();
    Map<Operator, List<Integer>> writtenBy = new HashMap<>();
    for (StageRun stage : stages) {
      for (PlanFragment fragment : stage.fragments) {
        runBy.computeIfAbsent(fragment, key -> new ArrayList<>()).add(stage.id);
        writtenBy.put(fragment.outlet, runBy.get(fragment));
      }
    }
    Map<Operator, List<Object>> expressions = new HashMap<>();
    for (PlanFragment fragment : plan.fragments) {
      List<Operator> all = fragment.withOutlet();
      for (int index = 0; index < all.size() && !fragment.names.units.isEmpty(); index++) {
        expressions
            .computeIfAbsent(all.get(index), key -> new ArrayList<>())
            .addAll(fragment.names.describe(index));
      }
    }
    List<Object> operators = new ArrayList<>();
    for (Operator operator : plan.operators) {
      Map<String, Object> json = Json.object("depth", operator.depth, "name", operator.label);
      json.put("detail", redactor == null && end == 0 ? operator.name : operator.detail);
      json.put("codegen", operator.codegen);
      json.put("stages", runBy.getOrDefault(operator.fragment, Collections.emptyList()));
      if (!metrics.of(operator).isEmpty()) {
        json.put("metrics", metrics.of(operator));
      }
      if (operator.path != null) {
        json.put("path", operator.path);
      }
      if (operator.source != null) {
        json.put("source", operator.source);
      }
      if (writtenBy.containsKey(operator)) {
        json.put("written_by", writtenBy.get(operator));
      }
      if (operator.callsPythonByRow) {
        json.put("by_row", true);
      }
      if (!expressions.getOrDefault(operator, Collections.emptyList()).isEmpty()) {
        json.put("expressions", expressions.get(operator));
      }
      operators.add(json);
    }
    Map<String, Object> json = Json.object("id", id, "description", description, "site", site);
    json.put("source", source);
    json.put("start", start * 1000);
    // Readers keep the entry that reaches furthest, and news of an end can come late.
    storedEnd = Math.max(storedEnd, end == 0 ? now : end);
    json.put("end", storedEnd * 1000);
    json.put("plan", operators);
    json.put("cut", plan.isCut);
    workload.put(WorkloadRecords.Kind.QUERIES, id, taskTime(), json);
  }

  long taskTime() {
    return stages.stream().mapToLong(StageRun::taskTime).sum();
  }
}
