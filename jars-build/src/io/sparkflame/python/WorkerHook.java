package io.sparkflame.python;

import io.sparkflame.config.Settings;
import io.sparkflame.spark.OwnJar;
import io.sparkflame.spark.PythonPath;
import io.sparkflame.util.Log;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;

/**
 * Makes the Python daemons that this JVM starts load the sampler, by putting the jar's
 * sitecustomize on their path. A Python that ignores the path runs as it always did.
 */
public final class WorkerHook {

  /** Null where Python is not sampled. */
  public final Channel channel;

  /** Why Python frames are missing, should they turn out to be. */
  public final String whyMissing;

  /** What goes first on a daemon's path: the jar's folder, and an entry that holds the settings. */
  public final String pathEntries;

  private WorkerHook(Channel channel, String whyMissing, String pathEntries) {
    this.channel = channel;
    this.whyMissing = whyMissing;
    this.pathEntries = pathEntries;
  }

  private static WorkerHook absent(String why) {
    return new WorkerHook(null, why, null);
  }

  public static WorkerHook install(SparkEnv env, Settings settings) {
    if (!settings.python) {
      return absent(settings.key("python") + " is false");
    }
    if (!env.conf().getBoolean("spark.python.use.daemon", true) || File.separatorChar != '/') {
      return absent("workers are not forked from a daemon (spark.python.use.daemon=false)");
    }
    try {

      // Spark removes this folder with the executor, even one that was killed.
      File scratch = env.blockManager().diskBlockManager().localDirs()[0];
      Path folder = Files.createTempDirectory(scratch.toPath(), "sparkflame-");
      String entries =
          OwnJar.file()
              + "/python:"
              + folder.toAbsolutePath()
              + "/executor,"
              + settings.intervalNanos / 1e9
              + ","
              + settings.budget
              + ","
              + settings.followsMemory()
              + ":";
      PythonPath.change(path -> entries + path);
      return new WorkerHook(
          new Channel(folder, "python worker"),
          "no worker reported: their daemon was already busy, or their Python is older than 3.8,"
              + " ignores PYTHONPATH, or has a sitecustomize of its own in"
              + " spark.executorEnv.PYTHONPATH",
          entries);
    } catch (Exception | LinkageError failure) {
      return absent("the executor cannot set its workers' path (" + Log.describe(failure) + ")");
    }
  }

  /** Leaves the JVM as it was, for a later session. */
  public void remove() throws IOException, ReflectiveOperationException {
    if (channel != null) {
      PythonPath.change(path -> path.replace(pathEntries, ""));
      channel.close();
    }
  }
}
