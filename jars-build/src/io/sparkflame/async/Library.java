package io.sparkflame.async;

import io.sparkflame.core.Log;
import io.sparkflame.core.Settings;
import io.sparkflame.sampling.Engine;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** async-profiler's Java API. Two copies in one JVM crash it, so there is one, with one user. */
final class Library {
  private static final String API = "one.profiler.AsyncProfiler";

  private static Library loaded;
  private static boolean isInUse;

  private final Object profiler;

  private Library(Object profiler) {
    this.profiler = profiler;
  }

  static synchronized Library acquire(Settings settings) throws Exception {
    if (isInUse || loaded == null && isMapped()) {
      throw new Engine.Unavailable(
          "another async-profiler is loaded in that JVM; remove its -agentpath, agent or plugin");
    }
    if (loaded == null) {
      try {
        loaded = new Library(api(settings).getMethod("getInstance").invoke(null));
      } catch (InvocationTargetException failure) {
        throw new Engine.Unavailable(
            "its library did not load ("
                + Log.describe(failure)
                + "); give -Done.profiler.extractPath a folder that may hold programs");
      }
    }
    isInUse = true;
    return loaded;
  }

  static synchronized void release() {
    isInUse = false;
  }

  void execute(String command) throws ReflectiveOperationException {
    profiler.getClass().getMethod("execute", String.class).invoke(profiler, command);
  }

  void addThread(Thread thread) throws ReflectiveOperationException {
    profiler.getClass().getMethod("addThread", Thread.class).invoke(profiler, thread);
  }

  private static boolean isMapped() throws IOException {
    Path maps = Paths.get("/proc/self/maps");
    if (!Files.isReadable(maps)) {
      return false;
    }
    try (Stream<String> lines = Files.lines(maps, StandardCharsets.ISO_8859_1)) {
      return lines.anyMatch(line -> line.contains("libasyncProfiler"));
    }
  }

  private static Class<?> api(Settings settings) throws Exception {
    List<URL> jars = new ArrayList<>();
    if (settings.internal("library") != null) {
      jars.add(new File(settings.internal("library")).toURI().toURL());
    }
    // An agent has no class path of its own, so the jar may also lie beside this one.
    URI own = Library.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    File[] beside =
        new File(own)
            .getParentFile()
            .listFiles((folder, name) -> name.matches("async-profiler-[\\d.]+jar"));
    for (File jar : beside == null ? new File[0] : beside) {
      jars.add(jar.toURI().toURL());
    }
    // Spark may have put this jar in one class loader, and the job's jars in a child of it.
    ClassLoader jobs = Thread.currentThread().getContextClassLoader();
    boolean jobHasIt = jobs != null && jobs.getResource(API.replace('.', '/') + ".class") != null;
    ClassLoader parent = jobHasIt ? jobs : Library.class.getClassLoader();
    try {
      return Class.forName(API, true, new URLClassLoader(jars.toArray(new URL[0]), parent));
    } catch (ClassNotFoundException missing) {
      throw new Engine.Unavailable(
          "async-profiler is missing; add --packages tools.profiler:async-profiler:4.5, or its jar"
              + " with --jars or beside sparkflame.jar");
    }
  }
}
