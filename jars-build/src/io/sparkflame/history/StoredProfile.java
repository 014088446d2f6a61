package io.sparkflame.history;

import io.sparkflame.spark.LoggedProfile;
import io.sparkflame.store.Folder;
import io.sparkflame.store.HadoopFolder;
import io.sparkflame.ui.Served;
import io.sparkflame.ui.Served.Missing;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import io.sparkflame.util.UrlPasswords;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/**
 * The profile that an event log names. The log must also name its writer's random id, so a forged
 * log cannot show another user's profile.
 */
final class StoredProfile implements Served.Source {
  /** Others, such as ftp, would have this server call any host that a log names. */
  private static final Pattern STORAGE =
      Pattern.compile("(file|hdfs|viewfs|s3[an]?|gs|abfss?|wasbs?|oss|cosn?|obs|o3fs|ofs):/.*");

  private static final Pattern WRITER = Pattern.compile("driver-[0-9a-f]{8}");
  private static final int MOST_IN_MEMORY = 2;
  private static final int PATIENCE_SECONDS = 10;

  /** The server keeps many applications open, so they share the room. */
  private static final Deque<LoadedProfile> IN_MEMORY = new ArrayDeque<>();

  /** Each request and each reading holds on to a profile, even one that has left that room. */
  private static final Semaphore REQUESTS = new Semaphore(3, true);

  private static final Semaphore READINGS = new Semaphore(2, true);

  private final LoggedProfile logged;
  private final Supplier<Configuration> hadoop;
  private Folder folder;

  /** Storage may hang, and Spark holds locks during a request. So a thread of its own reads. */
  private FutureTask<Served> reading;

  StoredProfile(LoggedProfile logged, Supplier<Configuration> hadoop) {
    this.logged = logged;
    this.hadoop = hadoop;
  }

  @Override
  public Served current() throws InterruptedException, Missing {
    if (!WRITER.matcher(logged.writer).matches() || !STORAGE.matcher(logged.folder).matches()) {
      throw new Missing(
          (logged.folder.contains("(redacted)")
                  ? "spark.redaction.regex hid the profile's folder in the event log"
                  : "the event log names no profile that this server reads")
              + "; open the report.html in the folder that the driver's log names");
    }
    if (!REQUESTS.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      throw Missing.forNow("the server is busy with other profiles");
    }
    Served served = null;
    String place = UrlPasswords.hide(logged.folder);
    try {
      served = reading().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
      if (served == null) {
        throw new Missing(
            place
                + " has no profile: its job has stored nothing yet, or the folder was deleted, is"
                + " on another machine, or is closed to the History Server's user");
      }
      return served;
    } catch (TimeoutException slow) {
      throw Missing.forNow(place + " is still being read");
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof Missing
          ? (Missing) failure.getCause()
          : new Missing(UrlPasswords.hide("cannot read " + place + ": " + Log.describe(failure)));
    } finally {
      if (served == null) {
        REQUESTS.release();
      }
    }
  }

  private synchronized FutureTask<Served> reading() {
    if (reading == null) {
      FutureTask<Served> task = new FutureTask<>(this::read);
      Threads.start("history", Log.silent(), task::run);
      reading = task;
    }
    return reading;
  }

  private Served read() throws IOException, Missing, InterruptedException {
    READINGS.acquire();
    try {
      folder =
          folder == null ? HadoopFolder.opener(logged.folder, ".", impatient()).open() : folder;
      return loaded().update(folder, REQUESTS::release);
    } finally {
      READINGS.release();
      synchronized (this) {
        reading = null;
      }
    }
  }

  /** A log often outlives its cluster, and Hadoop would call that for a quarter of an hour. */
  private Configuration impatient() {
    Configuration own = hadoop.get();
    own.setInt("ipc.client.connect.timeout", 5000);
    own.setInt("ipc.client.connect.max.retries", 1);
    own.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    own.setInt("ipc.client.rpc-timeout.ms", 30_000);
    own.setInt("dfs.client.failover.max.attempts", 3);
    return own;
  }

  private LoadedProfile loaded() {
    synchronized (IN_MEMORY) {
      LoadedProfile own =
          IN_MEMORY.stream()
              .filter(
                  each -> each.location.equals(logged.folder) && each.writer.equals(logged.writer))
              .findFirst()
              .orElseGet(() -> new LoadedProfile(logged.folder, logged.writer));
      IN_MEMORY.remove(own);
      IN_MEMORY.addLast(own);
      if (IN_MEMORY.size() > MOST_IN_MEMORY) {
        IN_MEMORY.removeFirst();
      }
      return own;
    }
  }
}
