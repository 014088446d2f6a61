package io.sparkflame.spark;

import io.sparkflame.sources.CallSites;
import io.sparkflame.sources.Lineage;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.Tuple2;

/** Finds the line on which an expression was written. */
final class Origins {
  private Origins() {}

  /** Takes the name of the column that it is part of, if any. Null if the line is unknown. */
  static String of(Expression expression, String alias, boolean isWhole, Lineage lineage)
      throws ReflectiveOperationException {
    Expression written = functionIn(expression);
    Origin origin = written.origin();
    if (origin.sqlText().isDefined() && origin.line().isDefined()) {
      int line = (Integer) origin.line().get();
      String text = origin.sqlText().get();
      if (lineage.length() > 0) {
        return lineage.ofSql(text, line);
      }
      // The only line of a text, as in expr("..."), says less than the line of the action.
      return text.trim().contains("\n") ? "<sql>:" + line : null;
    }
    // Spark adds such checks by itself, so a call of that name is no sign.
    String source =
        written.nodeName().equals("IsNotNull")
            ? null
            : lineage.ofFunction(written.prettyName(), strings(written), alias);
    source = source == null && isWhole && alias != null ? lineage.ofAlias(alias) : source;
    return source == null && lineage.length() == 0 ? callSite(origin) : source;
  }

  private static Expression functionIn(Expression expression) {
    if (expression instanceof WindowExpression) {
      return functionIn(((WindowExpression) expression).windowFunction());
    }
    return expression instanceof AggregateExpression
        ? ((AggregateExpression) expression).aggregateFunction()
        : expression;
  }

  private static List<String> strings(Expression expression) throws ReflectiveOperationException {
    List<String> strings = new ArrayList<>();
    for (Expression child : Trees.children(expression)) {
      if (child instanceof Literal && ((Literal) child).value() instanceof UTF8String) {
        strings.add(((Literal) child).value().toString());
      }
    }
    return strings;
  }

  /** Spark 4 notes where a method of a Column was called; Spark 3.5 has nothing. */
  private static String callSite(Origin origin) {
    String source = null;
    for (int index = 0; index < origin.productArity(); index++) {
      Object field = origin.productElement(index);
      Object value =
          field instanceof Option && ((Option<?>) field).isDefined()
              ? ((Option<?>) field).get()
              : null;
      if (value instanceof Tuple2) {
        return CallSites.sourceIn(String.valueOf(((Tuple2<?, ?>) value)._2()).split("\n")[0]);
      }
      if (value instanceof StackTraceElement[] && ((StackTraceElement[]) value).length > 1) {
        source = CallSites.sourceIn(((StackTraceElement[]) value)[1].toString());
      }
    }
    return source;
  }
}
