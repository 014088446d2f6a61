package io.sparkflame.engines.async;

import io.sparkflame.config.Settings;
import io.sparkflame.sampling.Engine;
import io.sparkflame.util.Log;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** async-profiler's Java API. Two copies in one JVM crash it, so it is loaded at most once. */
final class AsyncLibrary {
  static final String API = "one.profiler.AsyncProfiler";

  /** It is packed in a folder of the jar, where the job's class loaders do not find it. */
  private static final String PACKED = "io/sparkflame/async-profiler/";

  private static AsyncLibrary loaded;

  private final Object profiler;
  private final Method execute;
  private final Method addThread;

  private AsyncLibrary(Object profiler) throws ReflectiveOperationException {
    this.profiler = profiler;
    execute = profiler.getClass().getMethod("execute", String.class);
    addThread = profiler.getClass().getMethod("addThread", Thread.class);
  }

  static synchronized boolean isLoaded() {
    return loaded != null;
  }

  static synchronized AsyncLibrary load(Settings settings) throws Exception {
    AsyncSafety.check(settings, loaded != null);
    if (loaded == null) {
      try {
        loaded = new AsyncLibrary(api().getMethod("getInstance").invoke(null));
      } catch (InvocationTargetException failure) {
        throw new Engine.Unavailable(
            "async-profiler's library did not load ("
                + Log.describe(failure)
                + "); if the temporary folder is mounted noexec, name another in"
                + " -Done.profiler.extractPath");
      }
    }
    return loaded;
  }

  String execute(String command) throws ReflectiveOperationException {
    return (String) execute.invoke(profiler, command);
  }

  void addThread(Thread thread) throws ReflectiveOperationException {
    addThread.invoke(profiler, thread);
  }

  /** The job's own copy, so that there is only one; else the packed one, or one beside the jar. */
  private static Class<?> api() throws Exception {
    URL own = AsyncLibrary.class.getProtectionDomain().getCodeSource().getLocation();
    List<URL> places = new ArrayList<>();
    places.add(new URL("jar:" + own + "!/" + PACKED));
    File[] beside =
        new File(own.toURI())
            .getParentFile()
            .listFiles((folder, name) -> name.matches("async-profiler-[\\d.]+jar"));
    for (File jar : beside == null ? new File[0] : beside) {
      places.add(jar.toURI().toURL());
    }
    try {
      return Class.forName(
          API, true, new URLClassLoader(places.toArray(new URL[0]), AsyncSafety.loaderWith(API)));
    } catch (ClassNotFoundException missing) {
      throw new Engine.Unavailable(
          "this sparkflame.jar was built without async-profiler; build it again where Maven Central"
              + " can be reached");
    }
  }
}
