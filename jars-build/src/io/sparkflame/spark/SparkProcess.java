package io.sparkflame.spark;

import io.sparkflame.config.Settings;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.util.Log;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.executor.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/** The Spark process that the profiler lives in: its settings, its log and its executor. */
public final class SparkProcess {
  private static final int MAX_NAME = 300;

  private SparkProcess() {}

  public static Redactor redactor(SparkConf conf) {
    return new Redactor(key -> conf.get(key, null));
  }

  /** The application's name, as it may be stored. */
  public static String appName(SparkContext context) {
    return redactor(context.conf()).apply(context.appName(), MAX_NAME);
  }

  public static Settings settings(SparkConf conf) {
    return settings(conf, Collections.emptyMap());
  }

  public static Settings settings(SparkConf conf, Map<String, String> overrides) {
    Map<String, String> given = new TreeMap<>();
    for (Tuple2<String, String> entry : conf.getAllWithPrefix(Settings.SPARK_PREFIX)) {
      given.put(entry._1(), entry._2());
    }
    given.putAll(overrides);
    return new Settings(given, Settings.SPARK_PREFIX);
  }

  /** In every deployment, some RPC endpoint of this process holds the executor. Null until then. */
  public static Executor executor(SparkEnv env) throws ReflectiveOperationException {
    Object dispatcher = Reflect.field(env.rpcEnv(), "dispatcher");
    for (Object endpoint : ((Map<?, ?>) Reflect.field(dispatcher, "endpointRefs")).keySet()) {
      if (endpoint instanceof org.apache.spark.executor.ExecutorBackend
          || endpoint.getClass().getName().endsWith(".LocalEndpoint")) {
        return (Executor) Reflect.field(endpoint, "executor");
      }
    }
    return null;
  }

  /** Most jobs turn Spark's log down; the few lines of ours must reach their user all the same. */
  public static Log log() {
    Logger logger = LoggerFactory.getLogger("io.sparkflame.SparkFlamePlugin");
    return new Log(
        line -> {
          if (logger.isInfoEnabled()) {
            logger.info(line);
          } else {
            System.err.println(line);
          }
        },
        line -> {
          if (logger.isWarnEnabled()) {
            logger.warn(line);
          } else {
            System.err.println(line);
          }
        });
  }
}
