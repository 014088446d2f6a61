package io.sparkflame.engines.async;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Engine;
import io.sparkflame.sampling.EngineEvent;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.sampling.KernelThreads;
import io.sparkflame.util.Log;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** async-profiler from one start to its stop, with the private JFR file that it writes. */
final class AsyncRun {
  /** Its tables and its file only grow, until it is started again. */
  private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(5);

  private static final long LARGEST_BYTES = 32 << 20;

  /**
   * With both clocks, a running thread gets one sample for each interval in all, and a waiting one
   * two thirds of that. The periods are not round, so that they do not keep step with a job's.
   */
  private static final double WALL_INTERVALS = 1.47;

  private static final double CPU_INTERVALS = 3.13;

  final long wallIntervalNanos;
  final long cpuIntervalNanos;
  final SignalCost cost;

  private final AsyncLibrary library;
  private final Path file;
  private final JfrEvents reader;
  private final long started = System.nanoTime();
  private long offset;
  private boolean isRunning = true;

  AsyncRun(
      AsyncLibrary library,
      Settings settings,
      Engine.Target target,
      long intervalNanos,
      FrameNames names)
      throws Exception {
    this.library = library;
    wallIntervalNanos = (long) (WALL_INTERVALS * intervalNanos);
    cpuIntervalNanos =
        target == Engine.Target.AGENT ? intervalNanos : (long) (CPU_INTERVALS * intervalNanos);
    reader = new JfrEvents(wallIntervalNanos, cpuIntervalNanos, names);
    file = Files.createTempFile("sparkflame-", ".jfr");
    List<String> threads = KernelThreads.ids();
    try {
      // jfropts keeps system properties and other facts about the JVM out of the file.
      library.execute(
          "start,jfr,jfropts=0x1f,clock=monotonic,loglevel=none,features=stats,jstackdepth="
              + Stack.MAX_DEPTH
              // Plain timers need no permission and no file for each thread; perf events add kernel
              // frames.
              + (settings.sampler.equals("auto") ? ",event=ctimer" : ",event=cpu")
              + ",interval="
              + cpuIntervalNanos
              + (target == Engine.Target.TASKS ? ",filter,wall=" + wallIntervalNanos : "")
              + (settings.metrics.contains(Metric.ALLOC) ? ",alloc=2m" : "")
              + (settings.metrics.contains(Metric.LOCK) ? ",lock=100us" : "")
              + ",file="
              + file);
    } catch (ReflectiveOperationException failure) {
      Files.delete(file);
      throw failure;
    }
    cost = new SignalCost(threads);
  }

  boolean isOld() {
    return System.nanoTime() - started > LONGEST_NANOS || offset > LARGEST_BYTES;
  }

  /** The events since the last call. After the last call, nothing is left of the run. */
  List<EngineEvent> read(boolean isLast) throws Exception {
    List<EngineEvent> events = new ArrayList<>();
    try {
      // A failure here must not keep the profiler from being stopped.
      Log.silent().guard("read the cost", () -> cost.read(library));
      isRunning = !isLast;
      library.execute(isLast ? "stop,loglevel=none" : "dump,jfr,loglevel=none");
      long signals = 0;
      try (RandomAccessFile recording = new RandomAccessFile(file.toFile(), "r")) {
        for (byte[] chunk; (chunk = nextChunk(recording)) != null; offset += chunk.length) {
          signals += reader.read(chunk, events);
        }
      }
      cost.count(events, signals);
    } finally {
      if (!isRunning) {
        Files.deleteIfExists(file);
      }
    }
    return events;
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
}
