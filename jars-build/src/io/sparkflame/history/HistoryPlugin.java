package io.sparkflame.history;

import io.sparkflame.findings.Analyst;
import io.sparkflame.spark.LoggedProfile;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.ui.RequestedFindings;
import io.sparkflame.ui.Routes;
import io.sparkflame.ui.Tab;
import io.sparkflame.util.Log;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.status.AppHistoryServerPlugin;
import org.apache.spark.status.ElementTrackingStore;
import org.apache.spark.ui.SparkUI;
import scala.collection.immutable.List$;

/** Adds the tab to each application on a History Server that has the jar on its class path. */
public final class HistoryPlugin implements AppHistoryServerPlugin, UnderScala212 {
  private static final Log LOG = SparkProcess.log();

  @Override
  public scala.collection.immutable.Seq<SparkListener> createListeners(
      SparkConf conf, ElementTrackingStore store) {
    return List$.MODULE$.empty();
  }

  @Override
  public void setupUI(SparkUI ui) {
    LOG.guard(
        "add the tab to an application",
        () -> {
          LoggedProfile logged = new LoggedProfile(ui);
          if (logged.hadPlugin) {
            StoredProfile profile =
                new StoredProfile(logged, () -> SparkHadoopUtil.get().newConfiguration(ui.conf()));
            // The server's own settings: a log must not choose a program for it to run.
            Analyst analyst = new Analyst(key -> ui.conf().get(key, null), 0);
            Tab.attach(ui, new Routes(profile, new RequestedFindings(analyst, () -> false)));
          }
        });
  }
}
