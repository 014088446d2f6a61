package io.sparkflame.agent;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.sampling.CodeOffsets;
import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.store.Archive;
import io.sparkflame.store.Store;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.threads.ThreadSampler;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The profile of a JVM that is no Spark application, from the agent's start to its end. */
final class JvmProfile {
  private static final long LOOK_MILLIS = 200;

  /** YARN may kill a container before its last write, so a young one stores early and often. */
  private static final long FIRST_WRITE_MILLIS = 1000;

  /** However long the window is, an engine's events are fetched before they pile up. */
  private static final long TAKE_MILLIS = 10_500;

  private static final long EXIT_MILLIS = 12_000;

  private final Settings settings;
  private final boolean isAttached;
  private final Log log;
  private final CountDownLatch exiting = new CountDownLatch(1);
  private final long started = System.currentTimeMillis();
  private Table unsealed = new Table();
  private long ownCpu;

  JvmProfile(Settings settings, boolean isAttached, Log log) {
    this.isAttached = isAttached;
    this.settings = settings;
    this.log = log;
  }

  /** Samples until the JVM exits or the profile is no longer wanted, and returns its URL. */
  String run(BooleanSupplier isWanted) throws IOException, InterruptedException {
    Thread own = Thread.currentThread();
    Thread hook =
        new Thread(
            () -> {
              exiting.countDown();
              Threads.join(own, EXIT_MILLIS);
            },
            Threads.PREFIX + "exit");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      return sample(isWanted);
    } finally {
      if (exiting.getCount() > 0) {
        Runtime.getRuntime().removeShutdownHook(hook);
      }
    }
  }

  private String sample(BooleanSupplier isWanted) throws IOException, InterruptedException {
    JvmIdentity identity = new JvmIdentity();
    Archive archive = new Archive(settings, Archive.defaultBytes());
    WriterInfo writer = new WriterInfo(identity.application, identity.name, "jvm", settings);
    ThreadSampler threads =
        new ThreadSampler(settings, identity.labels, isAttached, name -> false, log);
    Store.Opener opener = Outputs.opener(settings.output, identity.folder);
    Store store = null;
    try {
      long due = nextWrite(identity);
      long taken = System.currentTimeMillis();
      while (!exiting.await(
              Math.min(LOOK_MILLIS, due - System.currentTimeMillis()), TimeUnit.MILLISECONDS)
          && isWanted.getAsBoolean()) {
        if (System.currentTimeMillis() >= due) {
          seal(threads.take(false), identity.isContainer, archive, writer);
          store = store == null ? new Store(archive, writer, opener, url -> {}, log) : store;
          store.update();
          taken = System.currentTimeMillis();
          due = nextWrite(identity);
        } else if (System.currentTimeMillis() - taken > TAKE_MILLIS) {
          unsealed.addAll(threads.take(false));
          Coarsener.shrink(unsealed, archive.maxRows(), archive.maxStacks());
          taken = System.currentTimeMillis();
        }
      }
    } finally {
      Table last = threads.take(true);
      last.coverage.finished = true;
      seal(last, true, archive, writer);
    }
    return (store == null ? new Store(archive, writer, opener, url -> {}, log) : store).finish();
  }

  private long nextWrite(JvmIdentity identity) {
    long now = System.currentTimeMillis();
    long windowEnd = Window.around(now, settings.windowMillis).end;
    return identity.isContainer
        ? Math.min(windowEnd, now + Math.max(FIRST_WRITE_MILLIS, (now - started) / 4))
        : windowEnd;
  }

  /** A segment expires whole, so as a rule it leaves the window that has just begun to the next. */
  private void seal(Table news, boolean all, Archive archive, WriterInfo writer) {
    long now = System.currentTimeMillis();
    Table sealed = new Table();
    Table later = new Table();
    news.addAll(unsealed);
    news.rows().forEach(row -> (all || row.window.end <= now ? sealed : later).add(row));
    unsealed = later;
    sealed.coverage.addAll(news.coverage);
    long cpu = CpuClocks.ownNanos();
    sealed.coverage.add(Counter.COST_US, (cpu - ownCpu) / 1000);
    ownCpu = cpu;
    writer.noteSamplers(sealed.coverage);
    Window current = Window.around(now, settings.windowMillis);
    sealed.restack(row -> CodeOffsets.without(row.stack));
    archive.add(sealed, all ? current.end : current.start);
  }
}
