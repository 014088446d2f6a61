package io.sparkflame.session;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;

/** The feed of each context that has one, which all its recordings share. */
public final class Feeds {
  private static final Map<SparkContext, Feed> RUNNING = new ConcurrentHashMap<>();

  private Feeds() {}

  public static void register(SparkContext context, Feed feed) {
    RUNNING.put(context, feed);
  }

  public static void unregister(SparkContext context) {
    RUNNING.remove(context);
  }

  static Feed of(SparkContext context) {
    return RUNNING.get(context);
  }
}
