package scale;

import com.sun.management.OperatingSystemMXBean;
import io.sparkflame.config.Settings;
import io.sparkflame.driver.Collector;
import io.sparkflame.driver.ExecutorTracker;
import io.sparkflame.store.Archive;
import io.sparkflame.store.LocalFolder;
import io.sparkflame.store.Store;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.util.Json;
import io.sparkflame.util.Log;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The real collector, archive and store, fed by {@link Executors}. Takes the output folder, and
 * then their arguments. All of this JVM's CPU time counts, the collector's and the JIT's too.
 */
public final class Driver {
  private Driver() {}

  public static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long cpu() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getProcessCpuTime();
  }

  public static void main(String[] arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            Arrays.asList(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx14g",
                "-Xmn2g",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Executors.class.getName()));
    command.addAll(Arrays.asList(arguments).subList(1, 4));
    Process executors =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(executors.getInputStream(), 1 << 16));

    Settings settings = new Settings(Collections.emptyMap(), "");
    Archive archive = new Archive(settings, Archive.defaultBytes());
    Collector collector = new Collector(archive, new ExecutorTracker(), Executors.WINDOW);
    Store store =
        new Store(
            archive,
            new WriterInfo("simulated", "scale", "driver", settings),
            () -> new LocalFolder(Paths.get(arguments[0])),
            url -> {},
            Log.silent());
    long bytes = 0;
    long messages = 0;
    long heap = 0;
    long measuring = cpu();
    int window = 0;
    try {
      for (; ; window++) {
        ByteArrayOutputStream replies = new ByteArrayOutputStream();
        for (int length; (length = in.readInt()) > 0; messages++) {
          byte[] message = new byte[length];
          in.readFully(message);
          bytes += length;
          replies.write(collector.receive(message).ordinal());
        }
        if (window % 10 == 2) {
          long before = cpu();
          heap = Math.max(heap, liveHeap());
          measuring += cpu() - before;
        }
        replies.writeTo(executors.getOutputStream());
        executors.getOutputStream().flush();
        collector.seal(
            Executors.START + (window + 1) * Executors.WINDOW, false, Collections.emptySet());
        // The store refreshes the derived files by the real clock, which is slower here.
        if (window % 30 == 29) {
          store.refresh();
        } else {
          store.update();
        }
      }
    } catch (EOFException ended) {
      collector.seal(Executors.START + window * Executors.WINDOW, true, Collections.emptySet());
      store.finish();
    }
    System.out.println(
        Json.write(
            Json.object(
                "cpu",
                (cpu() - measuring) / 1e9,
                "heap",
                heap,
                "bytes",
                bytes,
                "messages",
                messages,
                "windows",
                window)));
  }
}
