package io.sparkflame.spark;

import io.sparkflame.redaction.Redactor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.QueryPlan;

/**
 * Finds the values that a query, as it was written, puts beside a column with a secret's name. The
 * optimiser replaces a name that the query gave, so the plan that runs may no longer show it.
 */
final class SecretValues {
  private SecretValues() {}

  static Set<String> in(Object analysedPlan, Redactor redactor)
      throws ReflectiveOperationException {
    Set<String> values = new HashSet<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Object> open = new ArrayList<>(Collections.singleton(analysedPlan));
    while (!open.isEmpty()) {
      Object node = open.remove(open.size() - 1);
      if (node instanceof QueryPlan && seen.add(node)) {
        for (Expression expression : Trees.expressions(node, "expressions")) {
          if (!(expression instanceof Attribute)) {
            values.addAll(valuesIn(expression, redactor));
          }
        }
        open.addAll(Reflect.elements(Reflect.call(node, "children"), Object.class));
        // Subqueries, and the query of a command.
        open.addAll(Reflect.elements(Reflect.call(node, "innerChildren"), Object.class));
      }
    }
    return values;
  }

  private static List<String> valuesIn(Expression whole, Redactor redactor)
      throws ReflectiveOperationException {
    List<Expression> values = new ArrayList<>();
    boolean namesSecret = false;
    List<Expression> open = new ArrayList<>(Collections.singleton(whole));
    while (!open.isEmpty()) {
      Expression next = open.remove(open.size() - 1);
      if (next instanceof Attribute) {
        namesSecret = namesSecret || redactor.namesSecret(((Attribute) next).name());
      } else if (next instanceof Literal) {
        Object value = ((Literal) next).value();
        if (value != null && !(value instanceof Boolean)) {
          values.add(next);
        }
      } else {
        open.addAll(Trees.children(next));
      }
    }
    return namesSecret
        ? values.stream().map(Object::toString).collect(Collectors.toList())
        : Collections.emptyList();
  }
}
