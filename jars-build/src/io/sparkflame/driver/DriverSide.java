package io.sparkflame.driver;

import io.sparkflame.config.Settings;
import io.sparkflame.spark.LoggedProfile;
import io.sparkflame.spark.OwnJar;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.util.Log;
import io.sparkflame.wire.Message;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;

/** The plugin on the driver. Every entry is guarded: Spark would fail the job on an error. */
public final class DriverSide implements DriverPlugin {
  private final Log log = SparkProcess.log();

  private volatile Application application;

  @Override
  public Map<String, String> init(SparkContext context, PluginContext plugin) {
    log.guard("forget an earlier folder", () -> LoggedProfile.forget(context));
    log.guard("send the jar to the executors", () -> OwnJar.shipIfDisplaced(context));
    log.guard(
        "start",
        () -> {
          Settings settings =
              SparkProcess.settings(
                  plugin.conf(),
                  DefaultOutput.choose(plugin.conf(), context.hadoopConfiguration(), log));
          settings.problems.forEach(problem -> log.warnOnce(problem, problem));
          if (settings.enabled) {
            application = new Application(context, settings, log);
          }
        });
    return application == null
        ? Collections.emptyMap()
        : new HashMap<>(application.settings().effective);
  }

  @Override
  public void registerMetrics(String applicationId, PluginContext plugin) {
    if (application != null) {
      log.guard("open the profile", () -> application.open(applicationId));
    }
  }

  @Override
  public Object receive(Object message) {
    if (Message.HAS_CRASH.equals(message)) {
      return application.hasExecutorCrashed();
    }
    byte[] reply = {(byte) Message.Reply.ACCEPTED.ordinal()};
    log.guard(
        "read an executor's message",
        () -> reply[0] = (byte) application.collector.receive((byte[]) message).ordinal());
    return reply;
  }

  @Override
  public void shutdown() {
    if (application != null) {
      log.guard("write the profile", application::finish);
    }
  }
}
