package io.sparkflame.engines.perf;

import io.sparkflame.sampling.CpuClocks;
import io.sparkflame.sampling.FrameNames;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.JMException;

/** Names the addresses of compiled code, from Compiler.perfmap. */
final class JitSymbols {
  /** Code moves when it is compiled again, so a map does not hold for long. */
  private static final long STALE = TimeUnit.SECONDS.toNanos(60);

  private final Path file;
  private final FrameNames names = new FrameNames();
  private TreeMap<Long, String> lines = new TreeMap<>();
  private final Map<Long, String> known = new HashMap<>();
  private long written;

  private final double budget;
  private final long started = System.nanoTime();
  private long spentNanos;

  JitSymbols(String pid, double budget) {
    this.budget = budget;
    file = Paths.get("/tmp/perf-" + pid + ".map");
  }

  boolean isStale() {
    return System.nanoTime() - written > STALE;
  }

  /** A young JVM compiles much, and so has a second's work to spend beyond the budget. */
  boolean isAffordable() {
    return spentNanos < 1e9 + budget * (System.nanoTime() - started);
  }

  void refresh() throws IOException, JMException {
    long before = CpuClocks.ownNanos();
    boolean isSomebodyElses = Files.exists(file);
    try {
      try {
        Diagnostics.run("compilerPerfmap", false);
      } catch (javax.management.ReflectionException takesFileName) {
        Diagnostics.run("compilerPerfmap", true);
      }
      lines = new TreeMap<>();
      try (Stream<String> map = Files.lines(file, StandardCharsets.ISO_8859_1)) {
        map.forEach(
            line -> {
              int end = line.indexOf(' ');
              lines.put(
                  Long.parseUnsignedLong(line.substring(2, end), 16), line.substring(end + 3));
            });
      }
    } finally {
      if (!isSomebodyElses) {
        Files.deleteIfExists(file);
      }
    }
    known.clear();
    spentNanos += CpuClocks.ownNanos() - before;
    written = System.nanoTime();
  }

  /** Null for code that is newer than the map. */
  String nameOf(long address) {
    return known.computeIfAbsent(address, this::lookUp);
  }

  private String lookUp(long address) {
    Map.Entry<Long, String> entry = lines.floorEntry(address);
    String[] sizeAndSymbol = entry == null ? null : entry.getValue().split(" ", 2);
    if (entry == null || address - entry.getKey() >= Long.parseLong(sizeAndSymbol[0], 16)) {
      return null;
    }
    String symbol =
        new String(sizeAndSymbol[1].getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    // A method reads "void pkg.Class.method(int)"; a stub has a plain name.
    int arguments = symbol.indexOf('(');
    String method =
        arguments < 0 ? "" : symbol.substring(symbol.lastIndexOf(' ', arguments) + 1, arguments);
    return method.contains(".") ? names.normalise(method) : symbol;
  }
}
