package io.sparkflame.blocks;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;

/** The samplers of each context that has any, which all its recordings share. */
public final class RunningSamplers {
  private static final Map<SparkContext, Samplers> RUNNING = new ConcurrentHashMap<>();

  private RunningSamplers() {}

  public static void register(SparkContext context, Samplers samplers) {
    RUNNING.put(context, samplers);
  }

  public static void unregister(SparkContext context) {
    RUNNING.remove(context);
  }

  public static Samplers of(SparkContext context) {
    return RUNNING.get(context);
  }
}
