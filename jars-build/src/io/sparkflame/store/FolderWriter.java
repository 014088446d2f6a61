package io.sparkflame.store;

import io.sparkflame.findings.Findings;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Metric;
import io.sparkflame.util.Json;
import io.sparkflame.util.UrlPasswords;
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
final class FolderWriter {
  private static final String SEGMENTS = "segments/";

  Folder folder;

  private final WriterInfo writer;
  private final Set<String> written = new HashSet<>();

  FolderWriter(Folder folder, WriterInfo writer) {
    this.folder = folder;
    this.writer = writer;
  }

  /** Writes new segments before it deletes those that they replace. */
  void writeSegments(List<Segment> segments) throws IOException {
    Set<String> outdated = new HashSet<>(written);
    for (Segment segment : segments) {
      String name = SEGMENTS + segment.fileName(writer.id);
      if (!outdated.remove(name)) {
        byte[] bytes = SegmentFormat.encode(segment, writer);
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
  void writeDerived(List<Segment> segments, Coverage coverage, byte[] overview, Findings findings)
      throws IOException {
    Metric metric = writer.metrics().iterator().next();
    folder.publish(
        "profile.folded",
        out -> {
          Writer text =
              new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
          Folded.write(segments, row -> !row.labels.isDriver(), metric, text);
          text.flush();
        });
    String found = findings.forPage(folder.location());
    folder.publish("report.html", out -> ViewerData.writePage(found, overview, out));
    if (findings.json != null) {
      byte[] document = (findings.json + "\n").getBytes(StandardCharsets.UTF_8);
      folder.publish(Findings.FILE, out -> out.write(document));
    } else if (hasOtherWriters()) {
      folder.delete(Findings.FILE);
    }
    writeManifest(coverage);
  }

  void writeManifest(Coverage coverage) throws IOException {
    Map<String, Object> counts = Json.object("executors_seen", coverage.executors.size());
    counts.put("executors_reported", coverage.executorsReported());
    counts.putAll(coverage.toJson());
    Map<String, Object> manifest = Json.object("format", SegmentFormat.VERSION);
    manifest.put("application", writer.application);
    manifest.put("name", writer.name);
    manifest.put("writer", writer.id);
    manifest.put("finished", coverage.finished);
    Map<String, String> settings = new LinkedHashMap<>(writer.settings.effective);
    settings.put("output", UrlPasswords.hide(writer.settings.output));
    manifest.put("settings", settings);
    manifest.put("samplers", coverage.samplersThatRan());
    manifest.put("coverage", counts);
    byte[] bytes = (Json.write(manifest) + "\n").getBytes(StandardCharsets.UTF_8);
    folder.publish("manifest.json", out -> out.write(bytes));
  }

  boolean hasOtherWriters() throws IOException {
    return folder.list(SEGMENTS).stream()
        .anyMatch(name -> !name.startsWith(".") && !name.startsWith(writer.id));
  }
}
