package io.sparkflame.workload;

import io.sparkflame.model.Interner;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.WorkloadRecords;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What is known of the running and recent queries and stages. Not thread-safe. */
final class Workload {
  /** How long after its end a stage's samples may still come, from a driver-slowed executor. */
  private static final long LATE_MILLIS = 150_000;

  private static final int MAX_STAGES = 2000;
  private static final int MAX_OPERATORS = 20_000;
  private static final long MAX_NEWS_BYTES = 2 << 20;
  private static final int MAX_ROLES = 20_000;

  private final Map<Long, QueryRun> queries = new LinkedHashMap<>();
  private final Map<Integer, StageRun> stages = new LinkedHashMap<>();
  private final Set<QueryRun> changed = new HashSet<>();
  private final Map<String, FrameRole> roles = new HashMap<>();
  private final Interner<Stack> stacks = new Interner<>(20_000);
  private final Interner<String> frames = new Interner<>(20_000);
  private Table news = new Table();
  private long lastAnnotated;

  QueryRun query(long id) {
    return queries.get(id);
  }

  StageRun stage(int id) {
    return stages.get(id);
  }

  void add(QueryRun query) {
    queries.put(query.id, query);
    changed.add(query);
    // A query with a plan of one line still takes the room of a few operators.
    int held = queries.values().stream().mapToInt(each -> 20 + each.plan.operators.size()).sum();
    while (held > MAX_OPERATORS) {
      QueryRun oldest =
          queries.values().stream()
              .filter(each -> each.end > 0)
              .findFirst()
              .orElse(queries.values().iterator().next());
      held -= 20 + oldest.plan.operators.size();
      queries.remove(oldest.id);
      changed.remove(oldest);
      oldest.stages.forEach(this::forgetEarly);
    }
  }

  void add(StageRun stage) {
    if (stages.size() >= MAX_STAGES) {
      forgetEarly(
          stages.values().stream()
              .filter(each -> each.end > 0)
              .findFirst()
              .orElse(stages.values().iterator().next()));
    }
    stages.put(stage.id, stage);
    if (stage.query != null) {
      stage.query.add(stage);
      locate(stage);
    }
  }

  private void forgetEarly(StageRun stage) {
    stages.remove(stage.id);
    if (stage.query != null && (stage.end == 0 || stage.end > lastAnnotated)) {
      news.coverage.note(
          "with so many queries, some generated code was left without operators' names");
    }
  }

  void locate(StageRun stage) {
    List<PlanFragment> before = stage.fragments;
    stage.findInPlan();
    if (!stage.fragments.equals(before)) {
      changed(stage.query);
    }
  }

  void changed(QueryRun query) {
    if (queries.containsKey(query.id)) {
      changed.add(query);
    }
  }

  void ended(QueryRun query) {
    changed.remove(query);
    // One that ran no stage, such as a SET or a CREATE VIEW, has no time to explain.
    if (!query.stages.isEmpty()) {
      query.describeIn(news.workload, query.end);
      news.workload.shrink(MAX_NEWS_BYTES, news.coverage);
    }
  }

  /** For records that are no query's or stage's. */
  WorkloadRecords records() {
    news.workload.shrink(MAX_NEWS_BYTES, news.coverage);
    return news.workload;
  }

  void ended(StageRun stage) {
    stage.describeIn(news.workload, stage.end);
    news.workload.shrink(MAX_NEWS_BYTES, news.coverage);
  }

  /** Names the operators in the table's stacks, and adds what is new since the last call. */
  void annotate(Table table, long now) {
    LostCallers.restore(table);
    name(table);
    lastAnnotated = now;
    changed.stream()
        .filter(query -> !query.stages.isEmpty())
        .forEach(query -> query.describeIn(news.workload, now));
    changed.clear();
    stages.values().stream()
        .filter(stage -> stage.end == 0)
        .forEach(stage -> stage.describeIn(news.workload, now));
    table.addAll(news);
    news = new Table();
    stages.values().removeIf(stage -> stage.end > 0 && now - stage.end > LATE_MILLIS);
    queries.values().removeIf(query -> query.end > 0 && now - query.end > LATE_MILLIS);
  }

  /** Has the code that takes time mapped, while its query's plan is still at hand. */
  void notice(Table table, ExpressionMapper mapper) {
    Set<CodeUnit> units = new HashSet<>();
    long total = 0;
    for (Row row : table.rows()) {
      StageRun stage = sqlStageOf(row);
      if (stage != null) {
        total += row.weight();
        for (CodeUnit unit : HotCode.unitsOf(row.stack, stage)) {
          unit.micros += row.weight();
          units.add(unit);
        }
      }
    }
    mapper.earn(total);
    units.forEach(mapper::request);
  }

  /** Null unless its operators are known. */
  private StageRun sqlStageOf(Row row) {
    StageRun stage = stageOf(row);
    return stage == null || stage.fragments.isEmpty() ? null : stage;
  }

  private StageRun stageOf(Row row) {
    String id = row.labels.get(Label.STAGE);
    return id == null ? null : stages.get(Integer.valueOf(id));
  }

  private void name(Table table) {
    if (roles.size() > MAX_ROLES) {
      roles.clear();
    }
    HotCode.Gaps gaps = new HotCode.Gaps();
    for (Row row : table.rows()) {
      StageRun stage = sqlStageOf(row);
      if (stage != null) {
        List<CodeUnit> units = HotCode.unitsOf(row.stack, stage);
        HotCode.learnFrom(row.stack, row.count, units);
        gaps.add(units, row.weight());
      }
    }
    gaps.noteIn(table.coverage);
    Map<StageRun, Map<Stack, OperatorFrames>> named = new HashMap<>();
    Interner<Labels> labelSets = new Interner<>(20_000);
    table.move(
        row -> {
          StageRun stage = stageOf(row);
          if (stage == null) {
            return row;
          }
          Stack stack = row.stack;
          String source = row.labels.get(Label.SOURCE);
          if (!stage.fragments.isEmpty()) {
            OperatorFrames frames =
                named
                    .computeIfAbsent(stage, key -> new HashMap<>())
                    .computeIfAbsent(row.stack, each -> name(each, stage));
            stack = stacks.intern(frames.stack());
            source = source == null ? frames.source() : source;
          }
          Labels labels = row.labels.with(Label.SOURCE, source == null ? stage.source : source);
          return new Row(row.window, labelSets.intern(labels), stack, row.line);
        });
  }

  private OperatorFrames name(Stack stack, StageRun stage) {
    Function<String, FrameRole> roleOf = frame -> roles.computeIfAbsent(frame, FrameRole::new);
    OperatorFrames named = OperatorFrames.name(stack, stage, roleOf, frames);
    ExpressionFrames expressions = named.expressions;
    if (expressions.current != null && expressions.current.fragment.names.list(expressions.whole)) {
      changed(stage.query);
    }
    return named;
  }
}
