package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator$;
import scala.Product;
import scala.Tuple2;

/** Spark's cache of the classes that it has compiled in this JVM, which keeps their sources. */
final class CompiledSources {
  interface Generator {
    Object generate() throws ReflectiveOperationException;
  }

  private CompiledSources() {}

  /** The driver compiles each fused class before it sends that very source to the tasks. */
  static List<String> holding(String text) throws ReflectiveOperationException {
    List<String> sources = new ArrayList<>();
    for (Object key : cache().keySet()) {
      String source = sourceIn(key);
      if (source != null && source.contains(text)) {
        sources.add(source);
      }
    }
    return sources;
  }

  /** The source of what the generator makes; null if the cache has not kept it. */
  static String of(Generator generator) throws ReflectiveOperationException {
    Map<?, ?> cache = cache();
    Set<Object> before = new HashSet<>(cache.keySet());
    ClassLoader loader = generator.generate().getClass().getClassLoader();
    for (Map.Entry<?, ?> entry : cache.entrySet()) {
      if (((Tuple2<?, ?>) entry.getValue())._1().getClass().getClassLoader() == loader) {
        if (!before.contains(entry.getKey())) {
          cache.remove(entry.getKey());
        }
        return sourceIn(entry.getKey());
      }
    }
    return null;
  }

  private static Map<?, ?> cache() throws ReflectiveOperationException {
    Object cache = Reflect.field(CodeGenerator$.MODULE$, "cache");
    return (Map<?, ?>) Reflect.call(Reflect.field(cache, "cache"), "asMap");
  }

  /** Null for another compiler than Janino, whose offsets would differ. */
  private static String sourceIn(Object key) {
    if (key instanceof CodeAndComment) {
      return ((CodeAndComment) key).body();
    }
    Product parts = (Product) key;
    int last = parts.productArity() - 1;
    return last < 2 || parts.productElement(1).getClass().getName().contains("Janino")
        ? sourceIn(parts.productElement(last))
        : null;
  }
}
