package io.sparkflame.store;

import io.sparkflame.findings.Findings;
import io.sparkflame.model.Coverage;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Makes an archive durable from a thread of its own, so that slow storage holds up nothing. */
public final class Store {
  /** Opens the folder; it may block, and is tried again after a failure. */
  public interface Opener {
    Folder open() throws IOException;
  }

  /** Spark's shutdown hooks share 30 seconds. */
  private static final long FINISH_MILLIS = 10_000;

  private static final int WINDOWS_PER_REFRESH = 30;

  private final Archive archive;
  private final WriterInfo writer;
  private final Opener opener;
  private final Consumer<String> onOpen;
  private final Log log;
  private final Semaphore changes = new Semaphore(1);
  private final Thread thread;

  private FolderWriter folderWriter;
  private long lastRefresh = System.nanoTime();
  private volatile boolean refreshIsAsked;
  private volatile boolean finishing;
  private volatile String finishedAt;
  private volatile byte[] viewerData;
  private volatile Findings findings =
      Findings.absent("only a Spark driver stores them, as it ends");

  public Store(
      Archive archive, WriterInfo writer, Opener opener, Consumer<String> onOpen, Log log) {
    this.onOpen = onOpen;
    this.archive = archive;
    this.writer = writer;
    this.opener = opener;
    this.log = log;
    thread = Threads.start("store", log, this::run);
  }

  /** Asks for the archive's changes to be written. */
  public void update() {
    changes.release();
  }

  /** Asks for the derived files to be written too, which otherwise happens by the clock. */
  public void refresh() {
    refreshIsAsked = true;
    update();
  }

  /** Takes those of the finished archive, and its data for the viewer, to write with it. */
  public void add(Findings found, byte[] whole) {
    viewerData = whole;
    findings = found;
  }

  /** Writes everything, to a local folder if the output fails or hangs, and returns its URL. */
  public String finish() throws IOException {
    finishing = true;
    update();
    Threads.join(thread, FINISH_MILLIS);
    if (finishedAt != null) {
      LocalDisk.keepWithYarnLogs(finishedAt);
      return finishedAt;
    }
    Folder local = new LocalFolder(LocalDisk.fallbackFolder().resolve(writer.application));
    write(new FolderWriter(local, writer), true);
    LocalDisk.keepWithYarnLogs(local.location());
    log.info(
        "the output "
            + (thread.isAlive() ? "did not answer in time" : "could not be written")
            + ", so the profile is kept on this machine");
    return local.location();
  }

  private void run() throws InterruptedException {
    boolean last;
    boolean failed = false;
    do {
      changes.acquire();
      changes.drainPermits();
      last = finishing;
      try {
        if (folderWriter == null) {
          FolderWriter opened = new FolderWriter(opener.open(), writer);
          // Writing at once shows an unwritable output while the user can still act on it.
          opened.writeManifest(new Coverage());
          folderWriter = opened;
          onOpen.accept(folderWriter.folder.location());
          log.info("profiling to " + folderWriter.folder.location());
        }
        if (failed) {
          // The job may have set credentials since.
          folderWriter.folder = opener.open();
        }
        write(folderWriter, last);
        failed = false;
        finishedAt = last ? folderWriter.folder.location() : null;
      } catch (IOException | RuntimeException | LinkageError failure) {
        if (last && !failed) {
          last = false;
          update();
        }
        failed = true;
        log.warnOnce(
            "output",
            "cannot write to "
                + writer.settings.key("output")
                + "="
                + writer.settings.output
                + " ("
                + Log.describe(failure)
                + "); the job runs on, and the profile is held until it can be written");
      }
    } while (!last);
  }

  private void write(FolderWriter target, boolean finished) throws IOException {
    List<Segment> segments = archive.segments();
    target.writeSegments(segments);
    long refreshMillis = WINDOWS_PER_REFRESH * writer.settings.windowMillis;
    if (finished
        || refreshIsAsked
        || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastRefresh) > refreshMillis) {
      refreshIsAsked = false;
      Coverage coverage = archive.coverage();
      byte[] whole = finished ? viewerData : null;
      if (target.hasOtherWriters()) {
        whole = null;
        coverage.note(
            "profile.folded and this manifest cover one writer of this folder;"
                + " sparkflame's commands read them all");
      }
      whole = whole == null ? ViewerData.encode(segments, row -> true, coverage, writer) : whole;
      target.writeDerived(segments, coverage, whole, findings);
      lastRefresh = System.nanoTime();
    }
  }
}
