package probes;

import io.sparkflame.redaction.Redactor;
import io.sparkflame.util.Json;
import io.sparkflame.workload.MemoryErrors;

/** Reads an error's text with Spark's default rules for secrets. */
public final class Errors {
  private Errors() {}

  public static String read(String text) {
    return Json.write(new MemoryErrors(new Redactor(key -> null)).read(text));
  }
}
