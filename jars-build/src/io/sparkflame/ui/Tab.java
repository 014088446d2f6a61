package io.sparkflame.ui;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.spark.SparkContext;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;

/** The tab on the Spark UI. Spark puts its own filters and ACLs before every handler. */
public final class Tab extends SparkUITab {
  private static final String PREFIX = "sparkflame";

  private Tab(SparkUI ui) {
    super(ui, PREFIX);
  }

  public static void attach(SparkContext context, Routes routes)
      throws ReflectiveOperationException {
    if (context.ui().isEmpty()) {
      return;
    }
    SparkUI ui = context.ui().get();
    Method attach =
        Arrays.stream(SparkUI.class.getMethods())
            .filter(each -> each.getName().equals("attachHandler") && each.getParameterCount() == 3)
            .findFirst()
            .orElseThrow(NoSuchMethodException::new);
    // Spark 4 ships both APIs, so only this parameter tells which one its server speaks.
    boolean isJakarta = attach.getParameterTypes()[1].getName().startsWith("jakarta.");
    attach.invoke(
        ui, "/" + PREFIX, isJakarta ? JakartaServlet.of(routes) : JavaxServlet.of(routes), "/*");
    ui.attachTab(new Tab(ui));
  }
}
