package io.sparkflame.history;

import io.sparkflame.config.Settings;
import io.sparkflame.findings.Findings;
import io.sparkflame.model.Table;
import io.sparkflame.store.Archive;
import io.sparkflame.store.Folder;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.ui.Served;
import io.sparkflame.util.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One writer's segments in an archive, which bounds their memory as it did on the driver. */
final class LoadedProfile {
  private static final String SEGMENTS = "segments/";
  private static final long MAX_FINDINGS_BYTES = 1 << 20;

  /** A moment before all windows, so that none is compacted for its age. */
  private static final long NO_TIME = 0;

  final String location;
  final String writer;

  private final List<String> loaded = new ArrayList<>();
  private Archive archive;
  private WriterInfo info;
  private Texts texts;
  private long reached;

  LoadedProfile(String location, String writer) {
    this.location = location;
    this.writer = writer;
  }

  /** Reads what is new in the folder. Null if it holds nothing of this writer. */
  synchronized Served update(Folder folder, Runnable onClose) throws IOException, Served.Missing {
    try {
      load(folder);
    } catch (FileNotFoundException | NoSuchFileException compacted) {
      load(folder);
    }
    return info == null ? null : new Served(archive, info, storedFindings(folder), onClose);
  }

  private void load(Folder folder) throws IOException, Served.Missing {
    List<Matcher> names = current(folder.list(SEGMENTS));
    int known = 0;
    while (known < Math.min(names.size(), loaded.size())
        && names.get(known).group().equals(loaded.get(known))) {
      known++;
    }
    if (archive == null || known < loaded.size()) {
      Settings defaults = new Settings(Collections.emptyMap(), "");
      archive = new Archive(defaults, Archive.defaultBytes());
      texts = new Texts(Archive.defaultBytes() / 2);
      loaded.clear();
      info = null;
      reached = 0;
    }
    for (Matcher name : names.subList(loaded.size(), names.size())) {
      Table table = new Table();
      try (InputStream bytes = folder.open(SEGMENTS + name.group())) {
        SegmentReader reader = new SegmentReader(bytes, texts);
        WriterInfo own = reader.writer(writer);
        table = reader.table();
        info = own;
      } catch (BoundedJson.Damaged | RuntimeException damage) {
        // No word of its content, which may be any file's.
        table.coverage.note("skipped " + name.group() + ", which is damaged or too large");
      }
      if (first(name) > reached + 1) {
        table.coverage.note("some windows are missing: they expired, or were deleted");
      }
      reached = last(name);
      archive.addStored(table, NO_TIME);
      loaded.add(name.group());
    }
    if (info == null && !loaded.isEmpty()) {
      throw new Served.Missing(
          "the profile's segments are damaged, too large for this server's heap, or of a newer"
              + " format; try `sparkflame report` on its folder");
    }
  }

  /** This writer's segments in order, without those that a wider one replaces. */
  private List<Matcher> current(List<String> files) {
    Pattern own = Pattern.compile(writer + "-(\\d{1,18})-(\\d{1,18})\\.jsonl\\.gz");
    List<Matcher> names = new ArrayList<>();
    files.stream().map(own::matcher).filter(Matcher::matches).forEach(names::add);
    names.sort(Comparator.comparingLong(LoadedProfile::first).thenComparingLong(x -> -last(x)));
    List<Matcher> current = new ArrayList<>();
    for (Matcher name : names) {
      if (current.isEmpty() || last(name) > last(current.get(current.size() - 1))) {
        current.add(name);
      }
    }
    return current;
  }

  private static long first(Matcher name) {
    return Long.parseLong(name.group(1));
  }

  private static long last(Matcher name) {
    return Long.parseLong(name.group(2));
  }

  /** Null unless the job ended and left some. The manifest is written last, and says whose. */
  private Findings storedFindings(Folder folder) {
    Map<?, ?> manifest = read(folder, "manifest.json");
    if (!writer.equals(manifest.get("writer")) || !Boolean.TRUE.equals(manifest.get("finished"))) {
      return null;
    }
    Map<?, ?> document = read(folder, Findings.FILE);
    return document.get("findings") instanceof List
        ? Findings.of(Json.write(document), Collections.emptyList())
        : null;
  }

  private static Map<?, ?> read(Folder folder, String name) {
    try (InputStream bytes = folder.open(name)) {
      Map<?, ?> document = new BoundedJson(bytes, 16 * MAX_FINDINGS_BYTES).next();
      return document == null ? Collections.emptyMap() : document;
    } catch (IOException | RuntimeException absent) {
      return Collections.emptyMap();
    }
  }
}
