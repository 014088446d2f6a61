package io.sparkflame.ui;

import io.sparkflame.spark.UiHandlers;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;

/** The tab on the Spark UI. Spark puts its own filters and ACLs before every handler. */
public final class Tab extends SparkUITab {
  private static final String PREFIX = "sparkflame";

  private Tab(SparkUI ui) {
    super(ui, PREFIX);
  }

  public static void attach(SparkUI ui, Routes routes) throws ReflectiveOperationException {
    UiHandlers.attach(
        ui,
        ui.basePath() + "/" + PREFIX,
        isJakarta -> isJakarta ? JakartaServlet.of(routes) : JavaxServlet.of(routes));
    ui.attachTab(new Tab(ui));
  }
}
