package io.sparkflame.spark;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.spark.ui.SparkUI;

/** Adds a servlet to Spark's UI, whose servlet API differs between versions. */
public final class UiHandlers {
  private UiHandlers() {}

  /** The function is told whether that API is Jakarta's, and makes the servlet. */
  public static void attach(
      SparkUI ui, String path, java.util.function.Function<Boolean, Object> servlet)
      throws ReflectiveOperationException {
    Method attach =
        Arrays.stream(SparkUI.class.getMethods())
            .filter(each -> each.getName().equals("attachHandler") && each.getParameterCount() == 3)
            .findFirst()
            .orElseThrow(NoSuchMethodException::new);
    // Spark 4 ships both APIs, so only this parameter tells which one its server speaks.
    attach.invoke(
        ui,
        path,
        servlet.apply(attach.getParameterTypes()[1].getName().startsWith("jakarta.")),
        "/*");
  }
}
