package io.sparkflame.store;

import io.sparkflame.model.Coarsener;
import io.sparkflame.model.Coverage;
import io.sparkflame.model.Row;
import io.sparkflame.model.Table;
import io.sparkflame.util.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;

/** Many segments as one that is small enough for a browser: the viewer's data. */
public final class ViewerData {
  private static final String PLACES = "@SPARKFLAME_(FINDINGS|DATA)@";

  private static final int MAX_RECORD_BYTES = 4 << 20;
  private static final int ROWS_PER_POINT = 12;

  private ViewerData() {}

  /** The bytes of a segment with the chosen rows, coarsened if they are many. */
  public static byte[] encode(
      List<Segment> segments, Predicate<Row> chosen, Coverage coverage, WriterInfo writer)
      throws IOException {
    // About three segments' worth, which bounds what a request takes of the heap.
    int maxRows = 3 * Archive.maxRows(Archive.defaultBytes());
    Table table = new Table();
    table.coverage.addAll(coverage);
    for (Segment segment : segments) {
      segment.rows.stream().filter(chosen).forEach(table::add);
      table.workload.addAll(segment.workload);
      table.workload.shrink(MAX_RECORD_BYTES, table.coverage);
      table.followed.addAll(segment.followed);
      table.memory.points.addAll(segment.memory.points);
      table.memory.shrink(maxRows / ROWS_PER_POINT, table.coverage);
      if (table.size() > maxRows) {
        Coarsener.shrink(table, maxRows / 2, maxRows / 4);
      }
    }
    return SegmentFormat.encode(new Segment(1, 1, table, 0), writer);
  }

  static void writePage(String findings, byte[] segment, OutputStream out) throws IOException {
    String[] around = Resources.text("viewer/report.html").split(PLACES);
    out.write(around[0].getBytes(StandardCharsets.UTF_8));
    out.write(Base64.getEncoder().encode(findings.getBytes(StandardCharsets.UTF_8)));
    out.write(around[1].getBytes(StandardCharsets.UTF_8));
    out.write(Base64.getEncoder().encode(segment));
    out.write(around[2].getBytes(StandardCharsets.UTF_8));
  }
}
