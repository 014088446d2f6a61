package io.sparkflame.spark;

import io.sparkflame.redaction.Redactor;
import io.sparkflame.util.UrlPasswords;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.PrettyAttribute;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.Option;

/** Prints one operator's expressions as Spark names columns: the same in every run. */
final class ExpressionText {
  /** A class with no SQL form prints the ids of its columns, or the address of an object. */
  private static final Pattern VARYING =
      Pattern.compile("(?<=\\w)(\\$\\$Lambda[$/\\w.]*)?@\\p{XDigit}{6,8}\\b(?=[,)])");

  private static final Pattern PLAIN_NAME = Pattern.compile("(?U)[\\w.]+");

  private final Redactor redactor;
  private final boolean hidesValues;

  /** A value can be a secret wherever its operator names one, as in `hunter2 AS password`. */
  ExpressionText(Redactor redactor, List<Expression> all) throws ReflectiveOperationException {
    this.redactor = redactor;
    // Node by node, since Spark's own text of an expression stops after some arguments.
    List<Expression> open = new ArrayList<>(all);
    boolean found = false;
    while (!found && !open.isEmpty()) {
      Expression next = open.remove(open.size() - 1);
      List<Expression> children = Trees.children(next);
      found = redactor.namesSecret(children.isEmpty() ? next.toString() : next.prettyName());
      for (int index = 0; !found && index < next.productArity(); index++) {
        Object part = next.productElement(index);
        found = isText(part) && redactor.namesSecret(part.toString());
      }
      open.addAll(children);
    }
    hidesValues = found;
  }

  /** Such as an alias, a field's name, or the values of an IN. */
  private static boolean isText(Object part) {
    return part instanceof String
        || part instanceof scala.collection.Set
        || part instanceof Option
            && ((Option<?>) part).isDefined()
            && isText(((Option<?>) part).get());
  }

  String of(Expression expression) throws ReflectiveOperationException {
    Object util = Reflect.module("org.apache.spark.sql.catalyst.util.package");
    Object text = Reflect.callWithDefault(util, "toPrettySQL", printable(expression));
    return redactor.hidePatterns(VARYING.matcher((String) text).replaceAll(""));
  }

  String ofName(String name) {
    return redactor.hidePatterns(name);
  }

  private TreeNode<?> printable(TreeNode<?> node) throws ReflectiveOperationException {
    if (!(node instanceof Expression)) {
      return node;
    }
    Expression expression = (Expression) node;
    // Spark names a column that has no alias after its expression, values and all.
    boolean mayHoldValue =
        node instanceof Literal
            || node instanceof Attribute
                && !PLAIN_NAME.matcher(((Attribute) node).name()).matches();
    if (mayHoldValue && hidesValues) {
      return new PrettyAttribute(UrlPasswords.REDACTED, expression.dataType());
    }
    if (node instanceof NamedLambdaVariable) {
      return new PrettyAttribute(((NamedLambdaVariable) node).name(), expression.dataType());
    }
    if (node instanceof PlanExpression) {
      StringBuilder name = new StringBuilder();
      for (Expression value : Trees.children(expression)) {
        name.append(of(value)).append(" IN ");
      }
      return new PrettyAttribute(name + "subquery", expression.dataType());
    }
    if (node.nodeName().equals("InSet") && hidesValues) {
      String value = of(Trees.children(expression).get(0));
      return new PrettyAttribute(
          "(" + value + " IN (" + UrlPasswords.REDACTED + "))", expression.dataType());
    }
    return Trees.isPlain(expression) ? node : Trees.copy(node, this::printable);
  }
}
