package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.Option;
import scala.Tuple2;

/** Copies Spark's plans and expressions, so that nothing is ever done to the job's own. */
final class Trees {
  interface Change {
    TreeNode<?> apply(TreeNode<?> node) throws ReflectiveOperationException;
  }

  private Trees() {}

  /** A copy of the node, in which each plan or expression that it was made from is changed. */
  static TreeNode<?> copy(TreeNode<?> node, Change change) throws ReflectiveOperationException {
    Object[] arguments = new Object[node.productArity()];
    for (int index = 0; index < arguments.length; index++) {
      arguments[index] = changed(node.productElement(index), change);
    }
    // Spark's copying knows no constructor that takes nothing.
    return arguments.length == 0
        ? (TreeNode<?>) Reflect.create(node.getClass().getName())
        : node.makeCopy(arguments);
  }

  static TreeNode<?> copyExpression(TreeNode<?> node) throws ReflectiveOperationException {
    return node instanceof Expression && !isPlain((Expression) node)
        ? copy(node, Trees::copyExpression)
        : node;
  }

  /** Whether it only hands over a value. A subquery keeps its result where a copy would lose it. */
  static boolean isPlain(Expression expression) throws ReflectiveOperationException {
    return expression instanceof Attribute
        || expression instanceof Literal
        || expression instanceof BoundReference
        || expression instanceof NamedLambdaVariable
        || expression instanceof PlanExpression && children(expression).isEmpty()
        || expression.getClass().getName().endsWith("$");
  }

  static List<Expression> children(Expression expression) throws ReflectiveOperationException {
    return expressions(expression, "children");
  }

  /** What a method gives as a sequence or an option. */
  static List<Expression> expressions(Object owner, String method)
      throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(owner, method), Expression.class);
  }

  private static Object changed(Object argument, Change change)
      throws ReflectiveOperationException {
    if (argument instanceof TreeNode) {
      return change.apply((TreeNode<?>) argument);
    }
    if (argument instanceof Option && ((Option<?>) argument).isDefined()) {
      return Option.apply(changed(((Option<?>) argument).get(), change));
    }
    if (argument instanceof Tuple2) {
      Tuple2<?, ?> pair = (Tuple2<?, ?>) argument;
      return new Tuple2<>(changed(pair._1(), change), changed(pair._2(), change));
    }
    if (!(argument instanceof scala.collection.Seq)
        || argument instanceof org.apache.spark.sql.types.DataType) {
      return argument;
    }
    List<Object> elements = new ArrayList<>();
    boolean differs = false;
    for (Object element : Reflect.elements(argument, Object.class)) {
      elements.add(changed(element, change));
      differs |= elements.get(elements.size() - 1) != element;
    }
    return differs ? Reflect.sequence(elements) : argument;
  }
}
