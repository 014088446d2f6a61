package io.sparkflame.store;

import io.sparkflame.core.Json;
import io.sparkflame.core.UrlPasswords;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Metric;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Brings one folder up to date with an archive. After a failure, a later call carries on. */
final class Mirror {
  private static final String SEGMENTS = "segments/";

  Folder folder;

  private final Source source;
  private final Set<String> written = new HashSet<>();

  Mirror(Folder folder, Source source) {
    this.folder = folder;
    this.source = source;
  }

  /** Writes new segments before it deletes those that they replace. */
  void writeSegments(List<Segment> segments) throws IOException {
    Set<String> outdated = new HashSet<>(written);
    for (Segment segment : segments) {
      String name = SEGMENTS + segment.fileName(source.writer);
      if (!outdated.remove(name)) {
        byte[] bytes = SegmentFormat.encode(segment, source);
        folder.publish(name, out -> out.write(bytes));
        written.add(name);
      }
    }
    for (String name : outdated) {
      folder.delete(name);
      written.remove(name);
    }
  }

  /** Writes the files that are derived from the segments, the manifest last. */
  void writeDerived(List<Segment> segments, Coverage coverage) throws IOException {
    Metric metric = source.metrics().iterator().next();
    folder.publish(
        "profile.folded",
        out -> {
          Writer text =
              new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
          Folded.write(segments, row -> !row.labels.isDriver(), metric, text);
          text.flush();
        });
    byte[] overview = Overview.encode(segments, row -> true, coverage, source);
    folder.publish("report.html", out -> Overview.writePage(overview, out));
    writeManifest(coverage);
  }

  void writeManifest(Coverage coverage) throws IOException {
    Map<String, Object> counts = Json.object("executors_seen", coverage.executors.size());
    counts.put("executors_reported", coverage.executorsReported());
    counts.putAll(coverage.toJson());
    Map<String, Object> manifest = Json.object("format", SegmentFormat.VERSION);
    manifest.put("application", source.application);
    manifest.put("name", source.name);
    manifest.put("writer", source.writer);
    manifest.put("finished", coverage.finished);
    Map<String, String> settings = new LinkedHashMap<>(source.settings.effective);
    settings.put("output", UrlPasswords.hide(source.settings.output));
    manifest.put("settings", settings);
    manifest.put("samplers", coverage.samplersThatRan());
    manifest.put("coverage", counts);
    byte[] bytes = (Json.write(manifest) + "\n").getBytes(StandardCharsets.UTF_8);
    folder.publish("manifest.json", out -> out.write(bytes));
  }

  boolean hasOtherWriters() throws IOException {
    return folder.list(SEGMENTS).stream()
        .anyMatch(name -> !name.startsWith(".") && !name.startsWith(source.writer));
  }
}
