package io.sparkflame.ui;

import io.sparkflame.findings.Findings;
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
import java.util.Arrays;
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

  private static final String ROUTES = "api/windows, api/folded, api/segment, api/findings";

  /** Each answer takes memory while it is made; a slow client holds only its own bytes. */
  private static final Object ONE_AT_A_TIME = new Object();

  private final Served.Source source;
  private final RequestedFindings requested;

  public Routes(Served.Source source, RequestedFindings requested) {
    this.source = source;
    this.requested = requested;
  }

  void get(String path, String parameters, Response response) throws IOException {
    try {
      if (path == null || path.equals("/")) {
        send(response, 200, "text/html", page());
      } else if (path.equals("/viewer.js")) {
        send(response, 200, "text/javascript", Resources.text("viewer/viewer.js"));
      } else if (Arrays.asList(ROUTES.split(", ")).contains(path.substring(1))) {
        try (Served served = source.current()) {
          answer(path, served, new RequestFilter(parameters, served.writer.metrics()), response);
        }
      } else {
        send(response, 404, "text/plain", "the routes are " + ROUTES + "\n");
      }
    } catch (RequestFilter.BadParameter bad) {
      send(response, 400, "text/plain", bad.getMessage() + "\n");
    } catch (Served.Missing missing) {
      send(response, missing.status, "text/plain", missing.getMessage() + "\n");
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  /** Before Spark had a dark theme, its pages were light whatever the browser preferred. */
  private static String page() {
    String page = Resources.text("viewer/live.html");
    return Resources.text("/org/apache/spark/ui/static/webui.js").contains("spark-theme")
        ? page
        : page.replaceFirst("<html ", "<html data-spark-theme=\"light\" ");
  }

  private void answer(String path, Served served, RequestFilter query, Response response)
      throws IOException, InterruptedException {
    if (path.equals("/api/segment")) {
      byte[] segment = segment(served, query);
      response.open(200, "application/octet-stream").write(segment);
    } else if (path.equals("/api/windows")) {
      windows(served.archive, served.writer, query, response);
    } else if (path.equals("/api/folded")) {
      folded(served.archive, query, response);
    } else {
      Findings findings = findings(served, query);
      send(response, findings.json == null ? 503 : 200, "application/json", findings.forPage(null));
    }
  }

  private Findings findings(Served served, RequestFilter query)
      throws InterruptedException, IOException {
    if (served.findings != null && query.text.isEmpty()) {
      return served.findings;
    }
    long newest = served.archive.segments().stream().mapToLong(each -> each.last).max().orElse(0);
    return requested.get(query.text + newest, query.view(), () -> segment(served, query));
  }

  private static byte[] segment(Served served, RequestFilter query) throws IOException {
    synchronized (ONE_AT_A_TIME) {
      List<Segment> segments = served.archive.segments();
      Predicate<Row> chosen = query.rowsOf(query.windowsWithTasks(segments));
      return ViewerData.encode(segments, chosen, served.archive.coverage(), served.writer);
    }
  }

  private static void folded(Archive archive, RequestFilter query, Response response)
      throws IOException {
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

  private static void windows(
      Archive archive, WriterInfo writer, RequestFilter query, Response response)
      throws IOException {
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
      out.write(separator + describe(window.getKey(), window.getValue(), writer));
      separator = ",";
    }
    out.write("]}\n");
    out.flush();
  }

  private static String describe(Window window, List<Row> rows, WriterInfo writer) {
    synchronized (ONE_AT_A_TIME) {
      Table table = new Table();
      rows.forEach(table::add);
      List<Object> records = SegmentFormat.records(new Segment(1, 1, table, window.end), writer);
      return Json.write(
          Json.object("start", window.start * 1000, "end", window.end * 1000, "records", records));
    }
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
