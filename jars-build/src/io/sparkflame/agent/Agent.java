package io.sparkflame.agent;

import io.sparkflame.config.Settings;
import io.sparkflame.engines.async.AsyncEngine;
import io.sparkflame.store.LocalFolder;
import io.sparkflame.util.Json;
import io.sparkflame.util.Log;
import io.sparkflame.util.Threads;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The Java agent. It needs no Spark class, and nothing that goes wrong in it reaches the program.
 */
public final class Agent {
  private Agent() {}

  public static void premain(String options) {
    start(options, false);
  }

  private static void start(String options, boolean isAttached) {
    Log log = Log.toStandardError();
    log.guard(
        "start",
        () -> {
          Settings settings = settingsOf(parse(options), log);
          if (settings.enabled) {
            if (settings.mayUseAsync()
                && !isAttached) { // Before the program's first method is compiled. A failure is
              // told when sampling starts.
              Log.silent().guard("load async-profiler", () -> AsyncEngine.preload(settings));
            }
            Threads.start(
                "agent",
                log,
                () ->
                    log.info(
                        "profile written to "
                            + new JvmProfile(settings, isAttached, log).run(() -> true)));
          }
        });
  }

  public static void agentmain(String options) {
    start(options, true);
  }

  /**
   * Serves `sparkflame record`, whose folder holds the request. Sampling ends when the request is
   * deleted or its time is up, and the answer goes beside it; the JVM's own output stays untouched.
   */
  public static void record(Path request, Map<String, String> given) {
    List<String> warnings = new CopyOnWriteArrayList<>();
    Log log = new Log(line -> {}, warnings::add);
    Threads.start(
        "agent",
        log,
        () -> {
          Files.createFile(request.resolveSibling("started"));
          Map<String, Object> answer = Json.object("warnings", warnings);
          log.guard(
              "record",
              () -> {
                Settings settings = settingsOf(given, log);
                long end = System.nanoTime() + Long.parseLong(settings.internal("micros")) * 1000;
                answer.put(
                    "location",
                    new JvmProfile(settings, true, log)
                        .run(() -> end - System.nanoTime() > 0 && Files.exists(request)));
              });
          new LocalFolder(request.getParent())
              .publish(
                  "answer.json",
                  out -> out.write(Json.write(answer).getBytes(StandardCharsets.UTF_8)));
        });
  }

  /** Takes key=value,key=value. A part without a key continues a list, as in metrics=wall,cpu. */
  private static Map<String, String> parse(String options) {
    Map<String, String> given = new LinkedHashMap<>();
    for (String pair :
        options == null || options.isEmpty() ? new String[0] : options.split(",(?=[^,/]*=)")) {
      String[] parts = pair.split("=", 2);
      given.put(parts[0].trim(), parts.length < 2 ? "" : parts[1]);
    }
    return given;
  }

  /** A daemon that is given a history keeps just that; otherwise old windows are compacted. */
  private static Settings settingsOf(Map<String, String> given, Log log) {
    Settings settings = new Settings(given, "");
    settings.problems.forEach(problem -> log.warnOnce(problem, problem));
    boolean hasHistory =
        settings.effective.get("history").equals(given.getOrDefault("history", "").trim());
    if (!hasHistory || settings.retentionMillis > 0) {
      return settings;
    }
    given.put("retention", settings.history * settings.windowMillis + "ms");
    return new Settings(given, "");
  }
}
