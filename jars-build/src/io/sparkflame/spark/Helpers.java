package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortPrefix;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;

/**
 * The helpers that an operator's tasks may generate. One that is listed in error does no harm: it
 * will not fit the samples.
 */
final class Helpers {
  private final List<Helper> found = new ArrayList<>();
  private final SparkPlan operator;
  private final List<Expression> input = new ArrayList<>();

  private Helpers(SparkPlan operator) throws ReflectiveOperationException {
    this.operator = operator;
    for (Object child : Reflect.elements(Reflect.call(operator, "children"), Object.class)) {
      input.addAll(Trees.expressions(child, "output"));
    }
  }

  static List<Helper> of(SparkPlan operator, boolean isFused) throws ReflectiveOperationException {
    Helpers helpers = new Helpers(operator);
    helpers.addAlways();
    if (!isFused) {
      helpers.addUnlessFused();
    }
    return helpers.found;
  }

  private void addAlways() throws ReflectiveOperationException {
    if (operator.nodeName().matches("Sort|TakeOrderedAndProject")) {
      List<Expression> order = own("sortOrder");
      add(Helper.ORDERING, order, input);
      add(Helper.PROJECTION, only(new SortPrefix((SortOrder) order.get(0))), input);
    } else if (operator.nodeName().equals("Exchange")) {
      addPartitioning(operator.outputPartitioning());
    } else if (operator instanceof HashJoin) {
      // Even a fused join builds its table with a projection.
      add(Helper.PROJECTION, own("buildBoundKeys"), input);
    }
  }

  private void addPartitioning(Object partitioning) throws ReflectiveOperationException {
    if (partitioning instanceof HashPartitioning) {
      add(
          Helper.PROJECTION,
          only(((HashPartitioning) partitioning).partitionIdExpression()),
          input);
    } else if (partitioning instanceof RangePartitioning) {
      List<Expression> keys = Trees.expressions(partitioning, "ordering");
      keys.replaceAll(order -> ((SortOrder) order).child());
      add(Helper.PROJECTION, keys, input);
    }
  }

  private void addUnlessFused() throws ReflectiveOperationException {
    if (operator.nodeName().matches("Project|TakeOrderedAndProject")) {
      add(Helper.PROJECTION, own("projectList"), input);
    } else if (operator.nodeName().equals("Filter")) {
      add(Helper.PREDICATE, only((Expression) Reflect.call(operator, "condition")), input);
    } else if (operator.nodeName().equals("Expand")) {
      for (Object each : Reflect.elements(Reflect.call(operator, "projections"), Object.class)) {
        add(Helper.PROJECTION, Reflect.elements(each, Expression.class), input);
      }
    } else if (operator instanceof BaseJoinExec) {
      addJoin();
    } else if (operator instanceof BaseAggregateExec) {
      addAggregate();
    }
  }

  private void addJoin() throws ReflectiveOperationException {
    List<Expression> left = outputOf("left");
    List<Expression> right = outputOf("right");
    add(Helper.PREDICATE, own("condition"), input);
    add(Helper.PREDICATE, own("condition"), joined(right, left));
    if (operator instanceof HashJoin) {
      add(Helper.PROJECTION, own("streamedBoundKeys"), input);
    } else {
      add(Helper.PROJECTION, own("leftKeys"), left);
      add(Helper.PROJECTION, own("rightKeys"), right);
    }
  }

  private void addAggregate() throws ReflectiveOperationException {
    List<Expression> buffers = new ArrayList<>();
    List<Expression> updates = new ArrayList<>();
    for (Expression each : own("aggregateExpressions")) {
      AggregateExpression aggregate = (AggregateExpression) each;
      AggregateFunction function = aggregate.aggregateFunction();
      buffers.addAll(Trees.expressions(function, "aggBufferAttributes"));
      if (function instanceof DeclarativeAggregate) {
        boolean merges = aggregate.mode().toString().matches("PartialMerge|Final");
        updates.addAll(
            Trees.expressions(function, merges ? "mergeExpressions" : "updateExpressions"));
      } else {
        Expression nothing = (Expression) Reflect.module(Helper.NO_OPERATION);
        updates.addAll(
            Collections.nCopies(
                Trees.expressions(function, "aggBufferAttributes").size(), nothing));
      }
    }
    add(Helper.UPDATE, updates, joined(buffers, own("inputAttributes")));
  }

  private void add(String className, List<Expression> expressions, List<Expression> columns)
      throws ReflectiveOperationException {
    Helper helper = new Helper(className, expressions, columns);
    if (helper.computes()) {
      found.add(helper);
    }
  }

  private List<Expression> own(String method) throws ReflectiveOperationException {
    return Trees.expressions(operator, method);
  }

  private List<Expression> outputOf(String side) throws ReflectiveOperationException {
    return Trees.expressions(Reflect.call(operator, side), "output");
  }

  private static List<Expression> only(Expression expression) {
    return Collections.singletonList(expression);
  }

  private static List<Expression> joined(List<Expression> first, List<Expression> second) {
    List<Expression> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
