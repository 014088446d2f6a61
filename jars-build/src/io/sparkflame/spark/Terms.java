package io.sparkflame.spark;

import io.sparkflame.expressions.InterpretedTerms;
import io.sparkflame.expressions.Term;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.sources.Lineage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.AggregateWindowFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Tags each expression of a copied operator with its term. Spark binds an expression to its input
 * before it makes code, and the tag is what survives that.
 */
final class Terms {
  private static final TreeNodeTag<Term> TAG = new TreeNodeTag<>("sparkflame");

  /** Printing every part of a tree takes time by the square of its size. */
  private static final int MAX_PART_NODES = 60;

  final InterpretedTerms interpreted = new InterpretedTerms();

  private final Redactor redactor;
  private final Lineage lineage;
  private final Map<ExprId, String> aggregateAliases = new HashMap<>();

  /** A copy still holds these wherever Spark keeps one in a way that copying does not follow. */
  private final Set<Expression> jobsOwn = Collections.newSetFromMap(new IdentityHashMap<>());

  private final List<Term> wholes = new ArrayList<>();
  private ExpressionText text;
  private int operator;

  /** The name of the column that is being tagged; null if it has none. */
  private String column;

  /** An aggregate gets its name in a later operator than the one that does most of its work. */
  Terms(Redactor redactor, Lineage lineage, List<SparkPlan> wholePlan)
      throws ReflectiveOperationException {
    this.redactor = redactor;
    this.lineage = lineage;
    for (SparkPlan plan : wholePlan) {
      if (plan.nodeName().endsWith("Aggregate")) {
        for (Expression result : Trees.expressions(plan, "resultExpressions")) {
          if (result instanceof Alias && ((Alias) result).child() instanceof Attribute) {
            Alias alias = (Alias) result;
            aggregateAliases.put(((Attribute) alias.child()).exprId(), alias.name());
          }
        }
      }
    }
  }

  /** Null for what Spark added after the tagging. */
  static Term of(Expression expression) {
    return expression.getTagValue(TAG).isEmpty() ? null : expression.getTagValue(TAG).get();
  }

  void tag(SparkPlan copy, SparkPlan original, int index) throws ReflectiveOperationException {
    List<Expression> open = Trees.expressions(original, "expressions");
    while (!open.isEmpty()) {
      Expression next = open.remove(open.size() - 1);
      if (jobsOwn.add(next)) {
        open.addAll(Trees.children(next));
      }
    }
    List<Expression> all = Trees.expressions(copy, "expressions");
    operator = index;
    text = new ExpressionText(redactor, all);
    for (Expression expression : all) {
      tagWhole(expression, null);
    }
    wholes.forEach(each -> each.among = wholes.size());
    wholes.clear();
  }

  private void tagWhole(Expression expression, String alias) throws ReflectiveOperationException {
    if (expression instanceof Alias) {
      tagWhole(((Alias) expression).child(), ((Alias) expression).name());
    } else if (expression instanceof SortOrder) {
      tagWhole(((SortOrder) expression).child(), null);
    } else if (expression instanceof Partitioning || expression instanceof And && alias == null) {
      for (Expression child : Trees.children(expression)) {
        tagWhole(child, null);
      }
    } else if (!Trees.isPlain(expression)) {
      String printed = text.of(expression);
      Term term = new Term(operator, null, printed);
      String name =
          expression instanceof AggregateExpression
              ? aggregateAliases.get(((AggregateExpression) expression).resultId())
              : alias;
      // Spark names a column that has no alias after its expression, and its own with an
      // underscore.
      boolean isOwnName =
          name != null && !name.contains("(") && !name.startsWith("_") && !name.equals(printed);
      term.alias = isOwnName ? text.ofName(name) : null;
      column = name;
      // Spark adds such checks by itself.
      if (!expression.nodeName().equals("IsNotNull")) {
        wholes.add(term);
      }
      term.source = Origins.of(expression, column, true, lineage);
      tag(expression, term);
    }
  }

  private void tag(Expression expression, Term term) throws ReflectiveOperationException {
    if (jobsOwn.contains(expression)) {
      return;
    }
    expression.setTagValue(TAG, term);
    interpreted.add(expression.getClass().getSimpleName(), term);
    List<Expression> children = Trees.children(expression);
    if (expression instanceof AggregateExpression || expression instanceof WindowExpression) {
      // The function is what the user wrote; what is around it only says how Spark runs it.
      if (!Trees.isPlain(children.get(0))) {
        tag(children.get(0), term);
      }
      children = children.subList(1, children.size());
    }
    if (expression instanceof WindowExpression) {
      WindowFrames.classesOf((WindowExpression) expression)
          .forEach(name -> interpreted.add(name, term));
      return;
    }
    for (Expression child : children) {
      tagPart(child, term, true);
    }
    if (expression instanceof DeclarativeAggregate) {
      List<Expression> steps = Trees.expressions(expression, "updateExpressions");
      steps.add(((DeclarativeAggregate) expression).evaluateExpression());
      if (!(expression instanceof AggregateWindowFunction)) {
        steps.addAll(Trees.expressions(expression, "mergeExpressions"));
      }
      for (Expression each : steps) {
        tagPart(each, term, false);
      }
    }
  }

  private void tagPart(Expression part, Term parent, boolean isWritten)
      throws ReflectiveOperationException {
    if (Trees.isPlain(part) || jobsOwn.contains(part) || of(part) != null) {
      return;
    }
    boolean isShown =
        isWritten
            && !part.nodeName().equals("LambdaFunction")
            && size(part, MAX_PART_NODES) <= MAX_PART_NODES;
    Term term = new Term(operator, parent, isShown ? text.of(part) : null);
    if (part instanceof Alias) {
      // Spark would hand its tag on to the child, which may be the job's own object.
      tagPart(((Alias) part).child(), parent, isWritten);
    } else if (isWritten) {
      term.source = Origins.of(part, column, false, lineage);
      tag(part, term);
    } else {
      part.setTagValue(TAG, term);
      for (Expression child : Trees.children(part)) {
        tagPart(child, term, false);
      }
    }
  }

  /** Stops counting past the limit. */
  static int size(Expression expression, int limit) throws ReflectiveOperationException {
    int size = 1;
    for (Expression child : Trees.children(expression)) {
      if (size <= limit) {
        size += size(child, limit - size);
      }
    }
    return size;
  }
}
