package io.sparkflame.spark;

import io.sparkflame.config.Settings;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.ui.SparkUI;
import scala.Tuple2;

/** Where an application's profile is, as its settings, and so its event log, tell it. */
public final class LoggedProfile {
  /** A Connect client reads this one too. */
  private static final String FOLDER = Settings.SPARK_PREFIX + Settings.INTERNAL + "folder";

  private static final String WRITER = Settings.SPARK_PREFIX + Settings.INTERNAL + "writer";

  public final boolean hadPlugin;

  /** Both are empty if the log has none. Anybody may have written them. */
  public final String folder;

  public final String writer;

  /** Takes an application's UI on the History Server. */
  public LoggedProfile(SparkUI ui) throws ReflectiveOperationException {
    Map<Object, String> logged = new HashMap<>();
    Object properties = Reflect.call(ui.store().environmentInfo(), "sparkProperties");
    for (Tuple2<?, ?> each : Reflect.elements(properties, Tuple2.class)) {
      logged.put(each._1(), String.valueOf(each._2()));
    }
    hadPlugin = logged.getOrDefault("spark.plugins", "").contains("io.sparkflame.");
    folder = logged.getOrDefault(FOLDER, "");
    writer = logged.getOrDefault(WRITER, "");
  }

  /** A new context may have been given the settings of an earlier one. */
  public static void forget(SparkContext context) {
    context.conf().remove(FOLDER).remove(WRITER);
  }

  public static void tell(SparkContext context, String folder, String writer)
      throws ReflectiveOperationException {
    context.conf().set(FOLDER, folder).set(WRITER, writer);
    if (context.conf().getBoolean("spark.eventLog.enabled", false)) {
      Method post = SparkContext.class.getDeclaredMethod("postEnvironmentUpdate");
      post.setAccessible(true);
      post.invoke(context);
    }
  }
}
