package probes;

import io.sparkflame.findings.Analyst;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Iterator;
import java.util.List;

/** Runs the jar's analysis on a segment's file. */
public final class Analysed {
  private Analysed() {}

  /** The programs stand for Spark's settings, in the order in which those are asked for. */
  public static String page(List<String> pythons, String segment, long millis) throws IOException {
    Iterator<String> named = pythons.iterator();
    try (Analyst.Analysis analysis =
        new Analyst(key -> named.hasNext() ? named.next() : null, 0).begin("")) {
      return analysis.of(Files.readAllBytes(Paths.get(segment)), millis, () -> false).forPage(null);
    }
  }
}
