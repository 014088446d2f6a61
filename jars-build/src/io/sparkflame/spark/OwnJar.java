package io.sparkflame.spark;

import java.io.File;
import java.net.URISyntaxException;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/** The jar that these classes came from. */
public final class OwnJar {
  private static final String INITIAL_JARS = "spark.app.initial.jar.urls";

  private OwnJar() {}

  public static File file() throws URISyntaxException {
    return new File(OwnJar.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  /**
   * A script that sets spark.jars replaces what --jars said. Executors would then be told to load a
   * plugin that they do not have, and would exit.
   */
  public static void shipIfDisplaced(SparkContext context)
      throws URISyntaxException, ReflectiveOperationException {
    SparkConf conf = context.conf();
    String name = file().getName();
    if (context.isLocal()
        || context.master().equals("yarn")
        || !conf.get("spark.repl.local.jars", "").contains(name)
        || conf.get("spark.jars", "").contains(name)) {
      return;
    }
    ship(context);
    conf.set(INITIAL_JARS, String.join(",", jars(context)));
  }

  /** Adds the jar to those that executors fetch, unless it is among them. */
  public static void ship(SparkContext context)
      throws URISyntaxException, ReflectiveOperationException {
    String name = "/" + file().getName();
    if (jars(context).stream().noneMatch(jar -> jar.endsWith(name))) {
      context.addJar(file().getPath());
    }
  }

  private static List<String> jars(SparkContext context) throws ReflectiveOperationException {
    return Reflect.elements(Reflect.call(context, "listJars"), String.class);
  }
}
