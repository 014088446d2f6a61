package io.sparkflame.ui;

import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import io.sparkflame.store.Archive;
import io.sparkflame.store.Folded;
import io.sparkflame.store.Segment;
import io.sparkflame.store.SegmentFormat;
import io.sparkflame.store.ViewerData;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.util.Json;
import io.sparkflame.util.Resources;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Answers requests from a snapshot of the archive, and so never holds up the collector. */
public final class Routes {
  /** Starts a response, in either servlet API. */
  interface Response {
    OutputStream open(int status, String type) throws IOException;
  }

  private final Archive archive;
  private final WriterInfo writer;

  public Routes(Archive archive, WriterInfo writer) {
    this.archive = archive;
    this.writer = writer;
  }

  void get(String path, String parameters, Response response) throws IOException {
    try {
      switch (path == null ? "/" : path) {
        case "/":
          send(response, 200, "text/html", Resources.text("viewer/live.html"));
          break;
        case "/viewer.js":
          send(response, 200, "text/javascript", Resources.text("viewer/viewer.js"));
          break;
        case "/api/segment":
          byte[] segment = segment(new RequestFilter(parameters, writer.metrics()));
          response.open(200, "application/octet-stream").write(segment);
          break;
        case "/api/windows":
          windows(new RequestFilter(parameters, writer.metrics()), response);
          break;
        case "/api/folded":
          folded(new RequestFilter(parameters, writer.metrics()), response);
          break;
        default:
          send(
              response, 404, "text/plain", "the routes are api/windows, api/folded, api/segment\n");
      }
    } catch (RequestFilter.BadParameter bad) {
      send(response, 400, "text/plain", bad.getMessage() + "\n");
    }
  }

  /** One at a time, since each takes memory; a slow client holds only its own bytes. */
  private synchronized byte[] segment(RequestFilter query) throws IOException {
    List<Segment> segments = archive.segments();
    Predicate<Row> chosen = query.rowsOf(query.windowsWithTasks(segments));
    return ViewerData.encode(segments, chosen, archive.coverage(), writer);
  }

  private void folded(RequestFilter query, Response response) throws IOException {
    List<Segment> segments = archive.segments();
    Predicate<Row> chosen = query.rowsOf(query.windowsWithTasks(segments));
    Writer out = text(response, 200, "text/plain");
    Folded.write(
        segments,
        chosen.and(row -> query.namesRole() || !row.labels.isDriver()),
        query.metric,
        out);
    out.flush();
  }

  private void windows(RequestFilter query, Response response) throws IOException {
    List<Segment> segments = archive.segments();
    Map<Window, List<Row>> rows = new TreeMap<>();
    query
        .windows(segments, writer.settings.history)
        .forEach(each -> rows.put(each, new ArrayList<>()));
    Predicate<Row> chosen = query.rowsOf(rows.keySet());
    for (Segment segment : segments) {
      segment.rows.stream().filter(chosen).forEach(row -> rows.get(row.window).add(row));
    }
    Writer out = text(response, 200, "application/json");
    out.write("{\"coverage\":" + Json.write(archive.coverage().toJson()) + ",\"windows\":[");
    String separator = "";
    for (Map.Entry<Window, List<Row>> window : rows.entrySet()) {
      out.write(separator + describe(window.getKey(), window.getValue()));
      separator = ",";
    }
    out.write("]}\n");
    out.flush();
  }

  private synchronized String describe(Window window, List<Row> rows) {
    Table table = new Table();
    rows.forEach(table::add);
    List<Object> records = SegmentFormat.records(new Segment(1, 1, table, window.end), writer);
    return Json.write(
        Json.object("start", window.start * 1000, "end", window.end * 1000, "records", records));
  }

  private static void send(Response response, int status, String type, String body)
      throws IOException {
    text(response, status, type).append(body).flush();
  }

  private static Writer text(Response response, int status, String type) throws IOException {
    OutputStream out = response.open(status, type + "; charset=utf-8");
    return new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
  }
}
