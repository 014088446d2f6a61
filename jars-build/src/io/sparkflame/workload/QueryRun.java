package io.sparkflame.workload;

import io.sparkflame.model.WorkloadRecords;
import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One SQL execution, with the latest version of its plan. */
final class QueryRun {
  private static final int MAX_STAGES = 500;

  final long id;
  final List<StageRun> stages = new ArrayList<>();
  Plan plan;

  /** Milliseconds since the epoch; zero while it runs. */
  long end;

  private final String description;
  private final String site;
  private final long start;

  QueryRun(long id, String description, String site, long start, Plan plan) {
    this.id = id;
    this.description = description;
    this.site = site;
    this.start = start;
    this.plan = plan;
  }

  void add(StageRun stage) {
    if (stages.size() >= MAX_STAGES) {
      stages.remove(0);
    }
    stages.add(stage);
  }

  void replan(Plan adapted) {
    plan = adapted;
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
    List<Object> operators = new ArrayList<>();
    for (Operator operator : plan.operators) {
      Map<String, Object> json = Json.object("depth", operator.depth, "name", operator.label);
      json.put("detail", operator.detail);
      json.put("codegen", operator.codegen);
      json.put("stages", runBy.getOrDefault(operator.fragment, Collections.emptyList()));
      if (writtenBy.containsKey(operator)) {
        json.put("written_by", writtenBy.get(operator));
      }
      if (operator.callsPythonByRow) {
        json.put("by_row", true);
      }
      operators.add(json);
    }
    Map<String, Object> json = Json.object("id", id, "description", description, "site", site);
    json.put("start", start * 1000);
    json.put("end", (end == 0 ? now : end) * 1000);
    json.put("plan", operators);
    json.put("cut", plan.isCut);
    workload.put(
        WorkloadRecords.Kind.QUERIES,
        id,
        stages.stream().mapToLong(StageRun::taskTime).sum(),
        json);
  }
}
