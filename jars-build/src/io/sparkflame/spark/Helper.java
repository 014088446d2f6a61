package io.sparkflame.spark;

import io.sparkflame.util.Recent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.internal.SQLConf;

/** A small class that a task generates for one operator, such as a projection. */
final class Helper {
  static final String PROJECTION = "SpecificUnsafeProjection";
  static final String UPDATE = "SpecificMutableProjection";
  static final String PREDICATE = "SpecificPredicate";
  static final String ORDERING = "SpecificOrdering";

  private static final String EXPRESSIONS = "org.apache.spark.sql.catalyst.expressions.";

  /** What a projection has in the place of a column that it leaves alone. */
  static final String NO_OPERATION = EXPRESSIONS + "aggregate.NoOp";

  /** Spark gives a source only by compiling it. */
  private static final Recent<String> SOURCES = new Recent<>(1 << 19);

  final String className;
  private final List<Expression> expressions;
  private final List<Expression> input;

  Helper(String className, List<Expression> expressions, List<Expression> input) {
    this.className = className;
    this.expressions = expressions;
    this.input = input;
  }

  /** Its source, from Spark's own generator. Takes its pieces, which tell it from others. */
  String source(List<String> pieces) throws Exception {
    List<Expression> bound = bound();
    return SOURCES.get(className + bound + pieces, () -> generate(bound));
  }

  private String generate(List<Expression> bound) throws ReflectiveOperationException {
    Object all = Reflect.sequence(bound);
    return CompiledSources.of(
        () ->
            className.equals(ORDERING)
                ? Reflect.call(generator(), "create", all)
                : Reflect.call(
                    generator(),
                    "generate",
                    className.equals(PREDICATE) ? bound.get(0) : all,
                    shares()));
  }

  /** The parts of its source that expressions write. */
  List<String> pieces(CodegenContext context) throws ReflectiveOperationException {
    Object all = Reflect.sequence(bound());
    List<String> pieces = new ArrayList<>();
    if (className.equals(ORDERING)) {
      pieces.add((String) Reflect.call(generator(), "genComparisons", context, all));
    } else if (className.equals(PROJECTION)) {
      ExprCode code = (ExprCode) Reflect.call(generator(), "createCode", context, all, shares());
      pieces.add(code.code().toString());
    } else {
      List<Expression> working = new ArrayList<>(bound());
      working.removeAll(Collections.singleton(Reflect.module(NO_OPERATION)));
      Object codes =
          Reflect.call(context, "generateExpressions", Reflect.sequence(working), shares());
      Reflect.elements(codes, ExprCode.class).forEach(each -> pieces.add(each.code().toString()));
    }
    pieces.addAll(functionsIn(context));
    return pieces;
  }

  /** One by one, since Spark orders them by a hash, and may add more than were made here. */
  static List<String> functionsIn(CodegenContext context) throws ReflectiveOperationException {
    List<String> functions = new ArrayList<>();
    Object byClass = Reflect.call(Reflect.field(context, "classFunctions"), "values");
    for (Object byName : Reflect.elements(byClass, Object.class)) {
      functions.addAll(Reflect.elements(Reflect.call(byName, "values"), String.class));
    }
    return functions;
  }

  /** Whether there is anything in it to name. */
  boolean computes() throws ReflectiveOperationException {
    List<Expression> open = new ArrayList<>(expressions);
    while (!open.isEmpty()) {
      Expression next = open.remove(open.size() - 1);
      if (Terms.of(next) != null) {
        return true;
      }
      open.addAll(Trees.children(next));
    }
    return false;
  }

  private Object generator() throws ReflectiveOperationException {
    return Reflect.module(EXPRESSIONS + "codegen." + className.replace("Specific", "Generate"));
  }

  private static boolean shares() {
    return SQLConf.get().subexpressionEliminationEnabled();
  }

  private List<Expression> bound() throws ReflectiveOperationException {
    Object columns =
        Reflect.call(
            Reflect.module(EXPRESSIONS + "package"), "AttributeSeq", Reflect.sequence(input));
    Object binder = Reflect.module(EXPRESSIONS + "BindReferences");
    List<Expression> bound = new ArrayList<>();
    for (Expression each : expressions) {
      Expression bare = each instanceof Alias ? ((Alias) each).child() : each;
      bound.add((Expression) Reflect.call(binder, "bindReference", bare, columns, false));
    }
    return Collections.unmodifiableList(bound);
  }
}
