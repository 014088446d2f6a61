package io.sparkflame.engines.perf;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of perf script as it comes, and holds a bounded number of its samples. */
final class PerfScript {
  static final String READY = "attached";
  static final String FIELDS = "comm,pid,tid,time,ip,sym,dso";

  private static final Pattern HEADER =
      Pattern.compile("\\s*+(.{0,64}?) ++(\\d{1,9})/(\\d{1,9}) +(\\d{1,9})\\.(\\d{6}):.*");
  private static final Pattern FRAME = Pattern.compile("\\s*+[0-9a-f]{1,16} ");
  private static final int MAX_WAITING = 50_000;

  static final class Event {
    String thread;
    long kernelId;
    long time;

    /** Leaf first: a name, or the address of compiled Java code. */
    final List<Object> frames = new ArrayList<>();
  }

  /** The last line that was no sample: what perf said as it gave up. */
  volatile String complaint = "it said nothing";

  private final String pid;

  private List<Event> waiting = new ArrayList<>();

  PerfScript(String pid) {
    this.pid = pid;
  }

  void read(BufferedReader output, Runnable onReady) throws IOException {
    Interner<Object> frames = new Interner<>(50_000);
    Event event = null;
    for (String line; (line = output.readLine()) != null; ) {
      if (line.isEmpty()) {
        keep(event);
        event = null;
      } else if (line.equals(READY)) {
        onReady.run();
      } else if (line.charAt(0) != '\t') {
        Matcher header = HEADER.matcher(line);
        if (header.matches()) {
          event = eventOf(header);
        } else {
          complaint = line;
        }
      } else if (event != null && event.frames.size() < Stack.MAX_DEPTH) {
        boolean isWhole =
            FRAME.matcher(line).lookingAt() && line.contains(" (") && line.endsWith(")");
        event.frames.add(isWhole ? frames.intern(frameOf(line.trim())) : "[unknown]");
      }
    }
    keep(event);
  }

  synchronized List<Event> take(Coverage coverage) {
    if (waiting.size() >= MAX_WAITING) {
      coverage.note(
          "perf gave more samples than could be held, and some were dropped; raise the interval");
    }
    List<Event> taken = waiting;
    waiting = new ArrayList<>();
    return taken;
  }

  private synchronized void keep(Event event) {
    if (event != null && waiting.size() < MAX_WAITING) {
      waiting.add(event);
    }
  }

  /** Null for the JVM's child processes, which perf follows too. */
  private Event eventOf(Matcher header) {
    if (!header.group(2).equals(pid)) {
      return null;
    }
    Event event = new Event();
    event.thread = header.group(1);
    event.kernelId = Long.parseLong(header.group(3));
    event.time = Long.parseLong(header.group(4) + header.group(5)) * 1000;
    return event;
  }

  /** Takes "address symbol (library)". */
  private static Object frameOf(String line) {
    int symbolAt = line.indexOf(' ') + 1;
    int libraryAt =
        line.lastIndexOf(" (", line.endsWith("(deleted))") ? line.length() - 12 : line.length());
    String symbol = line.substring(symbolAt, Math.max(symbolAt, libraryAt));
    String library = line.substring(libraryAt + 2, line.length() - 1);
    if (library.endsWith(".map") || library.startsWith("[JIT]") || library.equals("//anon")) {
      return Long.parseUnsignedLong(line.substring(0, symbolAt - 1), 16);
    }
    if (library.contains("kernel") || library.contains("vmlinu")) {
      return symbol + "_[k]";
    }
    boolean onlyLibrary = symbol.equals("[unknown]") && !library.equals(symbol);
    return onlyLibrary ? "[" + library.replaceAll(".*/|[\\[\\]]", "") + "]" : symbol;
  }
}
