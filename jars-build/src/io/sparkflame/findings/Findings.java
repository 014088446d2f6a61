package io.sparkflame.findings;

import io.sparkflame.util.Json;
import io.sparkflame.util.UrlPasswords;
import java.util.Collections;
import java.util.List;

/** What the analysis found, or why it gave nothing. */
public final class Findings {
  public static final String FILE = "findings.json";

  /** As `explain --json` gives it; null if there is none. */
  public final String json;

  /** For a log. */
  private final List<String> lines;

  private final String whyAbsent;

  private Findings(String json, List<String> lines, String whyAbsent) {
    this.json = json;
    this.lines = lines;
    this.whyAbsent = whyAbsent;
  }

  public static Findings of(String json, List<String> lines) {
    return new Findings(json, lines, null);
  }

  public static Findings absent(String why) {
    return new Findings(null, Collections.emptyList(), why);
  }

  /** Takes the profile's place, for the command that would give them; null for the page's own. */
  public String forPage(String location) {
    String place = location == null ? null : UrlPasswords.hide(location);
    return json != null ? json : Json.write(Json.object("absent", whyAbsent, "location", place));
  }

  public List<String> forLog() {
    return json != null
        ? lines
        : Collections.singletonList(
            "no findings, as " + whyAbsent + "; run `sparkflame explain` on the profile's folder");
  }
}
