package io.sparkflame.python;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.spark.OwnJar;
import io.sparkflame.spark.Reflect;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkEnv;

/**
 * Makes the Python daemons that this JVM starts load the sampler, by putting the jar's
 * sitecustomize on their path. A Python that ignores the path runs as it always did.
 */
public final class Hook {
  private static final String CONFIGURATION = "SPARKFLAME_PYTHON";
  private static final String PATH = "PYTHONPATH";

  /** Null where Python is not sampled. */
  public final Channel channel;

  /** Why Python frames are missing, should they turn out to be. */
  public final String whyMissing;

  private final Map<String, String> replaced;

  private Hook(Channel channel, String whyMissing, Map<String, String> replaced) {
    this.channel = channel;
    this.whyMissing = whyMissing;
    this.replaced = replaced;
  }

  private static Hook absent(String why) {
    return new Hook(null, why, new HashMap<>());
  }

  public static Hook install(SparkEnv env, Settings settings) {
    if (!settings.python) {
      return absent(settings.key("python") + " is false");
    }
    if (!env.conf().getBoolean("spark.python.use.daemon", true) || File.separatorChar != '/') {
      return absent("workers are not forked from a daemon (spark.python.use.daemon=false)");
    }
    try {
      Map<String, String> environment = environment();
      String entry = pathEntry();
      // Spark removes this folder with the executor, even one that was killed.
      File scratch = env.blockManager().diskBlockManager().localDirs()[0];
      Path folder = Files.createTempDirectory(scratch.toPath(), "sparkflame-");
      String path = environment.get(PATH);
      double interval = settings.intervalNanos / 1e9;
      String configuration =
          "executor " + interval + " " + settings.budget + " " + folder.toAbsolutePath();
      Map<String, String> replaced = new HashMap<>();
      replaced.put(CONFIGURATION, environment.put(CONFIGURATION, configuration));
      replaced.put(PATH, environment.put(PATH, path == null ? entry : entry + ":" + path));
      return new Hook(
          new Channel(folder, "python worker"),
          "no worker reported: their daemon was already busy, or their Python is older than 3.8,"
              + " ignores PYTHONPATH, or has a sitecustomize of its own in"
              + " spark.executorEnv.PYTHONPATH",
          replaced);
    } catch (Exception | LinkageError failure) {
      return absent("the executor cannot set its workers' path (" + Log.describe(failure) + ")");
    }
  }

  /** The entry that puts the jar's sitecustomize on a Python path. */
  static String pathEntry() throws URISyntaxException {
    return OwnJar.file() + "/python";
  }

  /** Leaves the JVM as it was, for a later session. */
  public void remove() throws IOException, ReflectiveOperationException {
    if (channel != null) {
      Map<String, String> environment = environment();
      replaced.forEach(
          (key, old) -> {
            if (old == null) {
              environment.remove(key);
            } else {
              environment.put(key, old);
            }
          });
      channel.close();
    }
  }

  /** The map behind {@link System#getenv()}, which child processes inherit. */
  @SuppressWarnings("unchecked")
  private static Map<String, String> environment() throws ReflectiveOperationException {
    return (Map<String, String>) Reflect.field(System.getenv(), "m");
  }
}
