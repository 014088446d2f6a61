package io.sparkflame.sources;

import io.sparkflame.model.Interner;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Stack;
import io.sparkflame.util.LineFile;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The line of the Python script that each thread of the driver's JVM was working for, at each
 * moment. worker/script_lines.py writes them; a JVM has one script, and so one of these.
 */
public final class ScriptLines {
  /** Names the file's folder as a system property, and the calling thread as a job's property. */
  public static final String PROPERTY = "sparkflame.lines";

  public static final ScriptLines OF_JVM = new ScriptLines();

  private static final int MAX_MOMENTS = 50_000;
  private static final int MAX_THREADS = 2000;
  private static final long MAX_STEPS_CHARS = 4 << 20;
  private static final long KEEP_MILLIS = 60_000;

  /** A line, from when the script came to it. */
  public static final class Moment {
    /** Null where no code of the user's was on the stack. */
    public final String source;

    private final Stack frames;

    /** How the DataFrame was made, if the line ran an action. */
    private volatile String steps;

    Moment(String source, Stack frames) {
      this.source = source;
      this.frames = frames;
    }

    public Lineage lineage() {
      return new Lineage(steps == null ? "" : steps);
    }

    public Labels label(Labels labels) {
      return source == null ? labels : labels.with(Label.SOURCE, source);
    }

    public Stack under(Stack stack) {
      return source == null ? stack : frames.then(stack);
    }
  }

  private static final Moment NONE = new Moment(null, null);

  private final Map<Long, TreeMap<Long, Moment>> byThread = new HashMap<>();
  private final Deque<Moment> withSteps = new ArrayDeque<>();
  private final Interner<Stack> stacks = new Interner<>(5000);
  private final Interner<String> sources = new Interner<>(5000);
  private long stepsChars;
  private String folder;
  private LineFile file;

  /** Reads what is new. */
  public synchronized void refresh() {
    String named = System.getProperty(PROPERTY);
    if (named != null && !named.equals(folder)) {
      folder = named;
      file = new LineFile(Paths.get(folder));
    }
    try {
      if (file != null) {
        file.read(this::add);
      }
    } catch (IOException folderIsGone) {
      file = null;
    }
  }

  /** Never null. */
  public synchronized Moment at(long thread, long epochMillis) {
    TreeMap<Long, Moment> moments = byThread.get(thread);
    Map.Entry<Long, Moment> entry = moments == null ? null : moments.floorEntry(epochMillis);
    return entry == null ? NONE : entry.getValue();
  }

  private void add(String line) {
    String[] fields = line.split("\t", 2);
    String[] head = fields[0].split(" ");
    long thread = Long.parseLong(head[1]);
    long time = Long.parseLong(head[2]);
    if (head[0].equals("stop")) {
      byThread.values().forEach(moments -> moments.put(time, NONE));
    } else if (head[0].equals("steps")) {
      addSteps(thread, time, fields[1]);
    } else {
      String[] words = fields[1].split("\t");
      Stack frames = stacks.intern(new Stack(Arrays.copyOfRange(words, 1, words.length - 1)));
      put(thread, time, words[0].isEmpty() ? NONE : new Moment(sources.intern(words[0]), frames));
    }
  }

  /** A line may run several actions, so each gets a moment of its own. */
  private void addSteps(long thread, long time, String steps) {
    Moment line = at(thread, time);
    Moment action = new Moment(line.source, line.frames);
    action.steps = steps;
    put(thread, time, action);
    withSteps.add(action);
    stepsChars += steps.length() + 100;
    while (stepsChars > MAX_STEPS_CHARS) {
      Moment oldest = withSteps.remove();
      stepsChars -= oldest.steps.length() + 100;
      oldest.steps = "";
    }
  }

  private void put(long thread, long time, Moment moment) {
    if (byThread.size() >= MAX_THREADS && !byThread.containsKey(thread)) {
      byThread.remove(byThread.keySet().stream().min(Long::compare).get());
    }
    TreeMap<Long, Moment> moments = byThread.computeIfAbsent(thread, key -> new TreeMap<>());
    moments.put(time, moment);
    int most = Math.max(20, MAX_MOMENTS / byThread.size());
    while (moments.size() > most
        || moments.size() > 1 && moments.higherKey(moments.firstKey()) < time - KEEP_MILLIS) {
      moments.pollFirstEntry();
    }
  }
}
