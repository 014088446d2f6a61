package io.sparkflame.executor;

import io.sparkflame.config.Settings;
import io.sparkflame.spark.SparkProcess;
import io.sparkflame.tasks.TaskSampler;
import io.sparkflame.tasks.TaskTracker;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import io.sparkflame.wire.Message;
import io.sparkflame.wire.Sender;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;

/** The plugin on an executor. Every entry is guarded: Spark would end the executor on an error. */
public final class ExecutorSide implements ExecutorPlugin {
  private static final long LAST_MESSAGE_MILLIS = 2000;

  private final Log log = SparkProcess.log();

  private Sender sender;
  private volatile TaskSampler sampler;

  @Override
  public void init(PluginContext context, Map<String, String> fromDriver) {
    log.guard("start on this executor", () -> start(context, fromDriver));
  }

  private void start(PluginContext context, Map<String, String> fromDriver) {
    // The driver sends its settings only if it is there to receive.
    if (fromDriver.isEmpty()) {
      return;
    }
    Settings settings = new Settings(fromDriver, Settings.SPARK_PREFIX);
    // Replies are bytes: an executor's RPC class loader cannot see this jar.
    Sender.Link link = bytes -> Message.Reply.values()[((byte[]) context.ask(bytes))[0]];
    sender = new Sender(context.executorID(), settings.windowMillis, link, log);
    TaskTracker tracker = new TaskTracker(SparkEnv.get(), true, log);
    sampler =
        new TaskSampler(
            settings, tracker, () -> (Boolean) context.ask(Message.HAS_CRASH), sender::send, log);
    if (!context.executorID().equals("driver")) {
      // A SIGTERM during Spark's own stop would otherwise end the JVM before the last message.
      Runtime.getRuntime().addShutdownHook(new Thread(this::shutdown, Threads.PREFIX + "exit"));
    }
  }

  @Override
  public void onTaskStart() {
    if (isSampling()) {
      log.guard("note a task's start", sampler::taskStarted);
    }
  }

  @Override
  public void onTaskSucceeded() {
    if (isSampling()) {
      log.guard("note a task's end", () -> sampler.tracker.ended(true));
    }
  }

  @Override
  public void onTaskFailed(TaskFailedReason reason) {
    if (isSampling()) {
      log.guard("note a task's end", () -> sampler.tracker.ended(false));
    }
  }

  private boolean isSampling() {
    return sampler != null && sampler.isAlive();
  }

  @Override
  public synchronized void shutdown() {
    if (sampler != null) {
      log.guard("stop sampling", sampler::stop);
    }
    if (sender != null) {
      log.guard("send the last data", () -> sender.close(LAST_MESSAGE_MILLIS));
    }
  }
}
