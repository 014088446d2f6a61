package io.sparkflame.spark;

import io.sparkflame.expressions.CodeMap;
import io.sparkflame.expressions.InterpretedTerms;
import io.sparkflame.expressions.Marks;
import io.sparkflame.expressions.Place;
import io.sparkflame.expressions.Unmapped;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sources.Lineage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;

/** Makes the code of one part of a plan again, from copies of its operators. */
public final class FragmentCode {
  /** The classes that tasks generate for single operators, and that can hold expressions. */
  public static final List<String> HELPERS =
      Arrays.asList(Helper.PROJECTION, Helper.UPDATE, Helper.PREDICATE, Helper.ORDERING);

  private static final String DIFFERS = "the code that was made again differs from the job's";

  private final List<SparkPlan> operators = new ArrayList<>();
  private final Map<Object, Integer> indexes = new IdentityHashMap<>();
  private final Terms terms;

  /** Takes the part's live operators; the places that it gives are indexes into them. */
  public FragmentCode(
      List<PlanNode> part, List<PlanNode> wholePlan, Redactor redactor, Lineage lineage)
      throws ReflectiveOperationException {
    for (PlanNode node : part) {
      indexes.put(node.live(), operators.size());
      operators.add((SparkPlan) node.live());
    }
    List<SparkPlan> all = new ArrayList<>();
    wholePlan.forEach(node -> all.add((SparkPlan) node.live()));
    terms = new Terms(redactor, lineage, all);
  }

  /** The nodes in that operator's expressions, which is what making its code again costs by. */
  public int size(int operator) throws ReflectiveOperationException {
    int size = 0;
    for (Expression each : Trees.expressions(operators.get(operator), "expressions")) {
      size += Terms.size(each, Integer.MAX_VALUE);
    }
    return size;
  }

  public InterpretedTerms interpreted(List<Integer> wanted) throws ReflectiveOperationException {
    for (int index : wanted) {
      if (computes(index)) {
        tagged(index);
      }
    }
    return terms.interpreted;
  }

  /** Takes the node that stands for the class in the plan. */
  public CodeMap fused(PlanNode wholeStage, String className) throws Exception {
    WholeStageCodegenExec stage = (WholeStageCodegenExec) wholeStage.live();
    Map<Object, Integer> owners = new IdentityHashMap<>();
    SparkPlan copy = copyFused(stage, indexes.get(stage.child()), owners);
    MarkingContext context = new MarkingContext(owners);
    CodegenSupport top = (CodegenSupport) ((WholeStageCodegenExec) copy).child();
    List<String> marked = new ArrayList<>();
    marked.add(top.produce(context, (CodegenSupport) copy));
    marked.addAll(Helper.functionsIn(context));
    List<Marks.Piece> pieces = new ArrayList<>();
    marked.forEach(each -> pieces.add(context.marks.read(each)));

    for (String source : CompiledSources.holding("class " + className + " ")) {
      Place[] places = new Marks.Source(source).places(pieces, Place.UNKNOWN);
      if (places != null) {
        return LineCompiler.map(source, places, true);
      }
    }
    // In a busy application, Spark's cache has moved on.
    CodeAndComment again = ((WholeStageCodegenExec) copy).doCodeGen()._2();
    return uncertain(again.body(), pieces, Place.UNKNOWN);
  }

  /** One for each class of that name that the operator may generate. */
  public List<CodeMap> helpers(int operator, boolean isFused, String className) throws Exception {
    List<CodeMap> maps = new ArrayList<>();
    if (!computes(operator)) {
      return maps;
    }
    for (Helper helper : Helpers.of(tagged(operator), isFused)) {
      if (helper.className.equals(className)) {
        MarkingContext context = new MarkingContext(Collections.emptyMap());
        List<Marks.Piece> pieces = new ArrayList<>();
        List<String> marked = helper.pieces(context);
        marked.forEach(each -> pieces.add(context.marks.read(each)));
        maps.add(uncertain(helper.source(marked), pieces, new Place(operator, null)));
      }
    }
    return maps;
  }

  private static CodeMap uncertain(String source, List<Marks.Piece> pieces, Place otherwise)
      throws Exception {
    Place[] places = source == null ? null : new Marks.Source(source).places(pieces, otherwise);
    if (places == null) {
      throw new Unmapped(DIFFERS);
    }
    return LineCompiler.map(source, places, false);
  }

  /** A scan lists the filters that its source may use; the filter above it is what runs them. */
  private boolean computes(int index) throws ReflectiveOperationException {
    SparkPlan operator = operators.get(index);
    return !operator.nodeName().contains("Scan")
        && size(index) > Trees.expressions(operator, "expressions").size();
  }

  private SparkPlan tagged(int index) throws ReflectiveOperationException {
    SparkPlan copy = copy(operators.get(index), Trees::copyExpression);
    terms.tag(copy, operators.get(index), index);
    return copy;
  }

  /** What lies below an adapter makes no code here, so it stays the job's and is left alone. */
  private SparkPlan copyFused(SparkPlan plan, int above, Map<Object, Integer> owners)
      throws ReflectiveOperationException {
    int index = indexes.getOrDefault(plan, above);
    Trees.Change change =
        node ->
            node instanceof SparkPlan && !(plan instanceof InputAdapter)
                ? copyFused((SparkPlan) node, index, owners)
                : Trees.copyExpression(node);
    SparkPlan copy = copy(plan, change);
    owners.put(copy, index);
    if (indexes.containsKey(plan)) {
      terms.tag(copy, plan, index);
    }
    return copy;
  }

  private static SparkPlan copy(SparkPlan plan, Trees.Change change)
      throws ReflectiveOperationException {
    TreeNode<?> copy = Trees.copy(plan, change);
    // Otherwise the copy would run the subqueries again.
    Reflect.set(copy, "prepared", true);
    Reflect.set(copy, "session", Reflect.field(plan, "session"));
    if (plan.nodeName().matches("(Local|Global)Limit")) {
      // The counter's name comes from a number that all the job's plans draw on.
      for (String field : new String[] {"countTerm", "limitNotReachedChecks", "bitmap$0"}) {
        Reflect.set(copy, field, Reflect.field(plan, field));
      }
    }
    if (plan.nodeName().equals("Union")) {
      // A fused union would otherwise build its children's RDDs again, to count their partitions.
      Reflect.copyTransients(plan, copy);
    }
    return (SparkPlan) copy;
  }
}
