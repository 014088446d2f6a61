package io.sparkflame.ui;

import io.sparkflame.spark.UiHandlers;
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
    UiHandlers.attach(
        ui,
        "/" + PREFIX,
        isJakarta -> isJakarta ? JakartaServlet.of(routes) : JavaxServlet.of(routes));
    ui.attachTab(new Tab(ui));
  }
}
