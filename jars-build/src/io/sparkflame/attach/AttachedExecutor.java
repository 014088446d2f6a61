package io.sparkflame.attach;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.spark.PythonDaemons;
import io.sparkflame.tasks.TaskSampler;
import io.sparkflame.tasks.TaskTracker;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import io.sparkflame.wire.Message;
import io.sparkflame.wire.Outbox;
import io.sparkflame.wire.StandaloneMessages;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BroadcastBlockId;

/**
 * The sampler on an executor that has no plugin. Its data waits here until a command fetches it.
 */
public final class AttachedExecutor {
  private static final int SECONDS_PER_LEASE_CHECK = 5;

  private static AttachedExecutor current;

  private final long lease;
  private final SparkEnv env = SparkEnv.get();
  private final Outbox outbox = new Outbox();
  private final Log log = new Log(line -> {}, this::note);
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final TaskSampler sampler;
  private final PythonDaemons daemons = new PythonDaemons(env);
  private final Thread keeper;

  /** The last answer, kept until the driver is known to have it. */
  private byte[] answer;

  private int answeredRound;

  private AttachedExecutor(SamplerCommand command) {
    lease = command.lease;
    Settings settings = new Settings(command.settings, Settings.SPARK_PREFIX);
    sampler =
        new TaskSampler(settings, new TaskTracker(env, false, log), () -> false, outbox::add, log);
    if (sampler.hook.channel != null) {
      log.guard("restart idle Python daemons", () -> daemons.hook(sampler.hook.pathEntries));
    }
    keeper = Threads.start("lease", log, this::keep);
  }

  public static synchronized byte[] serve(SamplerCommand command) throws IOException {
    boolean isCurrent = current != null && current.lease == command.lease;
    if (command.kind == SamplerCommand.Kind.START && !isCurrent) {
      if (current != null) {
        current.stop();
      }
      current = new AttachedExecutor(command);
    } else if (!isCurrent) {
      return StandaloneMessages.pack(new Message());
    }
    return command.kind == SamplerCommand.Kind.START
        ? current.signed(new Message())
        : current.answer(command);
  }

  /** A task may be retried or cancelled, so no answer may use the data up. */
  private byte[] answer(SamplerCommand command) throws IOException {
    if (command.round <= answeredRound) {
      return answer;
    }
    if (command.kind == SamplerCommand.Kind.STOP) {
      stop();
    } else if (sampler.isAlive()) {
      sampler.flush(Status.REPORTED);
    }
    if (answer != null && command.received.getOrDefault(env.executorId(), 0) != answeredRound) {
      outbox.add(StandaloneMessages.unpack(answer));
    }
    answer = signed(outbox.take());
    answeredRound = command.round;
    return answer;
  }

  private byte[] signed(Message message) throws IOException {
    message.table.coverage.mark(env.executorId(), Status.REPORTED);
    return StandaloneMessages.pack(message);
  }

  private void stop() {
    stopping.countDown();
    Threads.join(keeper, 5000);
  }

  /** Ends the sampling when told to, or when the driver has forgotten it. */
  private void keep() throws InterruptedException {
    try {
      for (int second = 1; !stopping.await(1, TimeUnit.SECONDS); second++) {
        log.guard("restart idle Python daemons", daemons::retireIdle);
        if (second % SECONDS_PER_LEASE_CHECK == 0 && !isLeased()) {
          return;
        }
      }
    } finally {
      sampler.stop();
      log.guard("restore Python's daemons", daemons::unhook);
    }
  }

  private boolean isLeased() {
    return !env.isStopped()
        && env.blockManager().master().contains(new BroadcastBlockId(lease, "piece0"));
  }

  private void note(String text) {
    Message message = new Message();
    message.table.coverage.note(text);
    outbox.add(message);
  }
}
