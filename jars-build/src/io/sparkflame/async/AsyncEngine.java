package io.sparkflame.async;

import io.sparkflame.core.Settings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Metric;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.Engines;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.sampling.Hit;
import io.sparkflame.sampling.StackWalker;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Samples with async-profiler, through a private JFR file whose events have a thread and a time.
 */
public final class AsyncEngine implements Engine {
  /** A signal and its stack walk cannot be timed from Java; this is an estimate. */
  private static final long EVENT_COST_NANOS = 40_000;

  /** Its tables and its file only grow, until it is started again. */
  private static final long RESTART_NANOS = TimeUnit.MINUTES.toNanos(5);

  private static final long RESTART_BYTES = 32 << 20;

  private final Library library;
  private final Path file;
  private final String options;
  private final long intervalNanos;
  private final FrameNames names = new FrameNames();
  private final Set<Long> followed = new HashSet<>();
  private JfrHits reader;
  private long started;
  private long offset;
  private boolean isRunning;

  private AsyncEngine(Library library, Path file, Settings settings, boolean withWall) {
    this.library = library;
    this.file = file;
    intervalNanos = Engines.intervalFor(settings, (withWall ? 2 : 1) * EVENT_COST_NANOS);
    // The flags keep system properties and other facts about the JVM out of the file.
    options =
        "start,jfr,jfropts=0x1f,clock=monotonic,loglevel=none,jstackdepth="
            + (StackWalker.MAX_DEPTH + 1)
            + ",event=cpu,interval="
            + intervalNanos
            + (withWall ? ",nobatch,filter,wall=" + intervalNanos : "")
            + (settings.metrics.contains(Metric.ALLOC) ? ",alloc=2m" : "")
            + (settings.metrics.contains(Metric.LOCK) ? ",lock=100us" : "")
            + ",file="
            + file;
  }

  public static Engine open(Settings settings, boolean withWall) throws Exception {
    Library library = Library.acquire(settings);
    Path file = null;
    try {
      file = Files.createTempFile("sparkflame-", ".jfr");
      AsyncEngine engine = new AsyncEngine(library, file, settings, withWall);
      engine.start();
      return engine;
    } catch (Exception failure) {
      Library.release();
      if (file != null) {
        Files.delete(file);
      }
      throw failure;
    }
  }

  private void start() throws ReflectiveOperationException {
    library.execute(options);
    isRunning = true;
    reader = new JfrHits(intervalNanos, names);
    started = System.nanoTime();
    offset = 0;
    followed.clear();
  }

  @Override
  public long intervalNanos() {
    return intervalNanos;
  }

  @Override
  public void follow(long threadId) throws ReflectiveOperationException {
    if (followed.add(threadId)) {
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      Thread[] threads = new Thread[root.activeCount() + 64];
      for (int index = root.enumerate(threads) - 1; index >= 0; index--) {
        if (threads[index].getId() == threadId) {
          library.addThread(threads[index]);
        }
      }
    }
  }

  @Override
  public List<Hit> drain(Coverage coverage) throws Exception {
    boolean restarts =
        isRunning && (System.nanoTime() - started > RESTART_NANOS || offset > RESTART_BYTES);
    if (restarts) {
      stop();
    } else if (isRunning) {
      library.execute("dump,jfr,loglevel=none");
    }
    List<Hit> hits = new ArrayList<>();
    try (RandomAccessFile recording = new RandomAccessFile(file.toFile(), "r")) {
      for (byte[] chunk; (chunk = nextChunk(recording)) != null; offset += chunk.length) {
        reader.read(chunk, hits, coverage);
      }
    }
    if (restarts) {
      start();
    }
    coverage.add(Counter.COST_US, hits.size() * EVENT_COST_NANOS / 1000);
    return hits;
  }

  /** A chunk that is still being written claims a size beyond the file's end. */
  private byte[] nextChunk(RandomAccessFile recording) throws IOException {
    if (recording.length() - offset < JfrChunk.HEADER_BYTES) {
      return null;
    }
    recording.seek(offset + JfrChunk.SIZE_AT);
    long size = recording.readLong();
    if (size < JfrChunk.HEADER_BYTES || size > recording.length() - offset) {
      return null;
    }
    byte[] chunk = new byte[(int) size];
    recording.seek(offset);
    recording.readFully(chunk);
    return chunk;
  }

  @Override
  public void stop() throws ReflectiveOperationException {
    if (isRunning) {
      isRunning = false;
      library.execute("stop,loglevel=none");
    }
  }

  @Override
  public void close() throws Exception {
    try {
      stop();
    } finally {
      Library.release();
      Files.deleteIfExists(file);
    }
  }
}
