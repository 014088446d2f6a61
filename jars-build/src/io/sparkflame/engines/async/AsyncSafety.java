package io.sparkflame.engines.async;

import io.sparkflame.config.Settings;
import io.sparkflame.sampling.Engine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides whether async-profiler may enter this JVM. */
final class AsyncSafety {
  private static final int NEWEST_KNOWN_JDK = 26;

  /** Older updates of JDK 8 have known crashes in the calls that profilers use. */
  private static final int OLDEST_JDK_8_UPDATE = 352;

  private static final Pattern LOADED_COPY =
      Pattern.compile("(?i)/lib(async-?profiler|javaProfiler)[^/]*\\.so");
  private static final Pattern GLIBC = Pattern.compile("/libc(\\.so\\.6|-2\\.\\d+\\.so)");

  /** These may load their own copy at any time. */
  private static final String[] OTHER_USERS = {
    AsyncLibrary.API,
    "one.profiler.AsyncProfilerLoader",
    "io.pyroscope.javaagent.PyroscopeAgent",
    "com.datadoghq.profiler.JavaProfiler"
  };

  private AsyncSafety() {}

  /** An explicit sampler=async is refused only where a crash is certain. */
  static void check(Settings settings, boolean isLoaded) throws Engine.Unavailable, IOException {
    Path file = Paths.get("/proc/self/maps");
    String maps =
        !isLoaded && Files.isReadable(file)
            ? new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1)
            : "";
    if (LOADED_COPY.matcher(maps).find()) {
      throw new Engine.Unavailable(
          "another async-profiler is loaded in that JVM; remove its -agentpath, agent or plugin");
    }
    if (settings.sampler.equals("auto") && !isLoaded) {
      checkOtherUsers(settings);
      checkPlatform(settings, maps);
    }
  }

  private static void checkOtherUsers(Settings settings) throws Engine.Unavailable {
    for (String name : OTHER_USERS) {
      if (loaderWith(name) != null) {
        throw new Engine.Unavailable(
            "the class path has "
                + name
                + ", which may load another async-profiler; remove it, or set "
                + settings.key("sampler")
                + "=async if nothing uses it");
      }
    }
  }

  private static void checkPlatform(Settings settings, String maps) throws Engine.Unavailable {
    String jvm = System.getProperty("java.vm.name", "");
    String version = System.getProperty("java.version", "");
    String system = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    Matcher number = Pattern.compile("1\\.8\\.0_(\\d+).*|(\\d\\d+).*").matcher(version);
    boolean isKnownVersion =
        number.matches()
            && (number.group(1) != null
                ? Integer.parseInt(number.group(1)) >= OLDEST_JDK_8_UPDATE
                : Integer.parseInt(number.group(2)) <= NEWEST_KNOWN_JDK);
    String unknown =
        !jvm.matches("(OpenJDK|Java HotSpot).*") || !isKnownVersion
            ? jvm + " " + version
            : !system.matches("Linux (amd64|aarch64)")
                ? system
                : !GLIBC.matcher(maps).find() ? "a C library other than glibc" : null;
    if (unknown != null) {
      throw new Engine.Unavailable(
          "async-profiler is not known to be safe on "
              + unknown
              + "; set "
              + settings.key("sampler")
              + "=async to try it");
    }
  }

  /** The job's class loader or ours, if it has the class; else null. */
  static ClassLoader loaderWith(String className) {
    return Stream.of(
            Thread.currentThread().getContextClassLoader(), AsyncSafety.class.getClassLoader())
        .filter(
            loader ->
                loader != null
                    && loader.getResource(className.replace('.', '/') + ".class") != null)
        .findFirst()
        .orElse(null);
  }
}
