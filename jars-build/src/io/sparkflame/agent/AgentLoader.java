package io.sparkflame.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * What `sparkflame record` loads. A JVM keeps an agent's jar on its class path for good, so this
 * class comes in a jar of its own, and loads the rest where the program cannot see it.
 */
public final class AgentLoader {
  private static final Map<String, ClassLoader> LOADERS = new HashMap<>();

  private AgentLoader() {}

  /** Loads an agent into another JVM. Takes the process id, the jar and the options. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    Class<?> type = Class.forName("com.sun.tools.attach.VirtualMachine");
    Object jvm = type.getMethod("attach", String.class).invoke(null, arguments[0]);
    try {
      type.getMethod("loadAgent", String.class, String.class)
          .invoke(jvm, arguments[1], arguments[2]);
    } finally {
      type.getMethod("detach").invoke(jvm);
    }
  }

  public static synchronized void agentmain(String requestFile)
      throws IOException, ReflectiveOperationException {
    Path request = Paths.get(requestFile);
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(request)) {
      properties.load(in);
    }
    Map<String, String> given = new HashMap<>();
    for (String key : properties.stringPropertyNames()) {
      given.put(key, properties.getProperty(key));
    }
    String jar = given.remove("jar");
    // A native library belongs to one class loader, so later recordings need the same one.
    if (!LOADERS.containsKey(jar)) {
      LOADERS.put(jar, new URLClassLoader(new URL[] {new File(jar).toURI().toURL()}));
    }
    LOADERS
        .get(jar)
        .loadClass("io.sparkflame.agent.Agent")
        .getMethod("record", Path.class, Map.class)
        .invoke(null, request, given);
  }
}
