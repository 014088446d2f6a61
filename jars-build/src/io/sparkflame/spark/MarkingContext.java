package io.sparkflame.spark;

import io.sparkflame.expressions.Marks;
import io.sparkflame.expressions.Term;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionEquals;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.EmptyBlock$;
import org.apache.spark.sql.execution.CodegenSupport;
import scala.Function0;

/**
 * Has Spark make its code with marks. Spark asks its context for a comment before the code of each
 * operator and expression, and the function that would print the comment holds the one who asks.
 */
final class MarkingContext extends CodegenContext {
  private static final String BLOCK = Block.class.getPackage().getName() + ".CodeBlock";

  final Marks marks = new Marks();

  /** By identity: the index of the operator that each copied node's code counts towards. */
  private final Map<Object, Integer> operators;

  MarkingContext(Map<Object, Integer> operators) {
    this.operators = operators;
  }

  @Override
  public Block registerComment(Function0<String> text, String placeholder, boolean force) {
    try {
      for (Object asker : Reflect.fields(text)) {
        if (asker instanceof Expression) {
          return commentOn((Expression) asker);
        }
        if (asker instanceof CodegenSupport) {
          boolean handsOn = text.apply().startsWith("CONSUME");
          Integer index = operators.get(handsOn ? Reflect.call(asker, "parent") : asker);
          return index == null
              ? EmptyBlock$.MODULE$
              : block(marks.before(index, freshNamePrefix()));
        }
      }
      return EmptyBlock$.MODULE$;
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private Block commentOn(Expression expression) {
    Term term = Terms.of(expression);
    if (term == null) {
      return EmptyBlock$.MODULE$;
    }
    if (subExprEliminationExprs().contains(new ExpressionEquals(expression))) {
      term.isShared = true;
      return EmptyBlock$.MODULE$;
    }
    // Spark adds the expression's code to the comment, which is how both its ends get a mark.
    return (Block)
        Proxy.newProxyInstance(
            Block.class.getClassLoader(),
            new Class<?>[] {Block.class},
            (proxy, method, arguments) ->
                method.getName().equals("$plus")
                    ? block(marks.around(term, arguments[0].toString()))
                    : method.invoke(EmptyBlock$.MODULE$, arguments));
  }

  /** Spark reads escapes in a block's own text, but not in what is put into it. */
  private static Block block(String code) throws ReflectiveOperationException {
    Object inline = Reflect.create(Block.class.getPackage().getName() + ".Inline", code);
    return (Block)
        Reflect.create(
            BLOCK,
            Reflect.sequence(Collections.nCopies(2, "")),
            Reflect.sequence(Collections.singletonList(inline)));
  }
}
