package io.sparkflame.sources;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the places in the user's code that Spark keeps. */
public final class CallSites {
  /** As in "a.Etl.main(Etl.scala:3)", "collect at /jobs/etl.py:3" and "/jobs/etl.py:3". */
  private static final Pattern PLACE =
      Pattern.compile(
          "([^\\s/\\\\(]+\\.(?:py|scala|java|kt|R)|<console>|<stdin>):([1-9]\\d*)\\)?$");

  private static final Pattern NOT_THE_USERS =
      Pattern.compile(
          "MethodAccessor|DirectMethodHandle|CompletableFuture|FutureTask|ThreadPoolExecutor"
              + "|\\bThread\\.java|/pyspark/|-packages/|/ipykernel_|\\bpy4j\\.");

  private CallSites() {}

  /** Such as etl.py:3; null if the text names no line of the user's. */
  public static String sourceIn(String site) {
    Matcher place = PLACE.matcher(site);
    return place.find() && !NOT_THE_USERS.matcher(site).find()
        ? place.group(1) + ":" + place.group(2)
        : null;
  }
}
