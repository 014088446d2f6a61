package io.sparkflame.spark;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** The PYTHONPATH that Spark gives the daemons which it starts from now on. */
public final class PythonPath {
  private static final String PATH = "PYTHONPATH";

  private PythonPath() {}

  /**
   * Spark builds a daemon's path from {@link System#getenv()}. Other threads may be reading that
   * map, so a changed copy takes its place. Child processes inherit from the original, and see
   * nothing.
   */
  public static synchronized void change(UnaryOperator<String> change)
      throws ReflectiveOperationException {
    Map<String, String> view = System.getenv();
    Map<String, String> copy = new HashMap<>(view);
    String path =
        change.apply(copy.containsKey(PATH) ? copy.get(PATH) + ":" : "").replaceFirst(":$", "");
    if (path.isEmpty()) {
      copy.remove(PATH);
    } else {
      copy.put(PATH, path);
    }
    Reflect.set(view, "m", new ConcurrentHashMap<>(copy));
    for (String cache : new String[] {"entrySet", "keySet", "values"}) {
      Reflect.set(view, cache, null);
    }
  }
}
