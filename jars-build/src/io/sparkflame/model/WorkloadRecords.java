package io.sparkflame.model;

import io.sparkflame.util.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What is known of queries, stages and Python workers. A later entry replaces an earlier one of its
 * id.
 */
public final class WorkloadRecords {
  /** Each is a record of the stored format. */
  public enum Kind {
    QUERIES,
    STAGES,
    BATCHES,
    RUNS,
    WORKERS,
    FAILURES;

    public final String key = name().toLowerCase(Locale.ROOT);
  }

  /** One entry, held as its JSON text, which is also how it prints. */
  public static final class Entry {
    public final Kind kind;
    public final long id;
    public final String json;
    public final long weight;

    public Entry(Kind kind, long id, String json, long weight) {
      this.kind = kind;
      this.id = id;
      this.json = json;
      this.weight = weight;
    }

    /** These have a share of the room to themselves, since their weights are of another kind. */
    boolean isOfMemory() {
      return kind == Kind.WORKERS || kind == Kind.FAILURES;
    }

    int bytes() {
      return 150 + json.length();
    }

    @Override
    public String toString() {
      return json;
    }
  }

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private long bytes;

  /** The weight says what is worth keeping where something must give. */
  public void put(Kind kind, long id, long weight, Map<String, Object> fields) {
    put(new Entry(kind, id, Json.write(fields), weight));
  }

  public void put(Entry entry) {
    Entry replaced = entries.put(entry.kind.key + entry.id, entry);
    bytes += entry.bytes() - (replaced == null ? 0 : replaced.bytes());
  }

  public void addAll(WorkloadRecords other) {
    other.entries().forEach(this::put);
  }

  public Collection<Entry> entries() {
    return entries.values();
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  public long bytes() {
    return bytes;
  }

  /** Past the limit, drops the lightest entries until a quarter of the room is free. */
  public void shrink(long maxBytes, Coverage coverage) {
    if (bytes <= maxBytes) {
      return;
    }
    if (dropLightest(true, maxBytes / 4)) {
      coverage.note("to stay within its bounds, it lost the details of smaller Python workers");
    }
    if (dropLightest(false, maxBytes * 3 / 4 - bytesOf(true))) {
      coverage.note(
          "to stay within its bounds, the shortest queries and stages lost their details");
    }
  }

  private long bytesOf(boolean ofMemory) {
    return entries().stream().filter(x -> x.isOfMemory() == ofMemory).mapToLong(Entry::bytes).sum();
  }

  private boolean dropLightest(boolean ofMemory, long keptBytes) {
    List<String> keys = new ArrayList<>(entries.keySet());
    keys.removeIf(key -> entries.get(key).isOfMemory() != ofMemory);
    keys.sort(Comparator.comparingLong(key -> entries.get(key).weight));
    long target = bytes - bytesOf(ofMemory) + keptBytes;
    int dropped = 0;
    while (bytes > target) {
      bytes -= entries.remove(keys.get(dropped++)).bytes();
    }
    return dropped > 0;
  }

  public List<Object> records() {
    List<Object> records = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      List<Entry> own = new ArrayList<>(entries.values());
      own.removeIf(entry -> entry.kind != kind);
      if (!own.isEmpty()) {
        records.add(Json.object("kind", kind.key, "entries", own));
      }
    }
    return records;
  }
}
