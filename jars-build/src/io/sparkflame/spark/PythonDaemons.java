package io.sparkflame.spark;

import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkEnv;
import scala.Tuple2;

/**
 * A Python daemon takes the hook, or sheds it, only when it starts. So idle ones are stopped, and
 * Spark starts them again for the next task. Busy ones are never touched.
 */
public final class PythonDaemons {
  private final SparkEnv env;

  /** The processes that should go as soon as they are idle. */
  private final Set<Object> outdated = new HashSet<>();

  private String entries;

  public PythonDaemons(SparkEnv env) {
    this.env = env;
  }

  public void hook(String pathEntries) throws ReflectiveOperationException {
    entries = pathEntries;
    change(true);
  }

  /** A daemon that stays, being busy, samples no more: its channel is gone. */
  public void unhook() throws ReflectiveOperationException {
    if (entries != null) {
      change(false);
    }
  }

  private void change(boolean withHook) throws ReflectiveOperationException {
    // No worker can be handed out while this lock is held.
    synchronized (env) {
      for (Object factory : factories()) {
        // A factory works out its path once.
        String path = (Reflect.field(factory, "pythonPath") + ":").replace(entries, "");
        Reflect.set(factory, "pythonPath", (withHook ? entries : "") + path.replaceFirst(":$", ""));
        outdated.add(Reflect.field(factory, "daemon"));
      }
      outdated.remove(null);
      retireIdle();
    }
  }

  public void retireIdle() throws ReflectiveOperationException {
    if (outdated.isEmpty()) {
      return;
    }
    synchronized (env) {
      for (Object factory : factories()) {
        synchronized (factory) {
          Object daemon = Reflect.field(factory, "daemon");
          if (outdated.contains(daemon) && isIdle(factory)) {
            Reflect.call(factory, "stop");
            outdated.remove(daemon);
          }
        }
      }
    }
  }

  private List<Object> factories() throws ReflectiveOperationException {
    List<Object> factories = new ArrayList<>();
    for (Tuple2<?, ?> entry : Reflect.elements(Reflect.field(env, "pythonWorkers"), Tuple2.class)) {
      factories.add(entry._2());
    }
    return factories;
  }

  private static boolean isIdle(Object factory) throws ReflectiveOperationException {
    List<Object> idle = Reflect.elements(Reflect.field(factory, "idleWorkers"), Object.class);
    Object workers = Reflect.field(factory, "daemonWorkers");
    for (Tuple2<?, ?> entry : Reflect.elements(workers, Tuple2.class)) {
      Object worker = entry._1();
      boolean isOpen =
          worker instanceof Socket
              ? !((Socket) worker).isClosed()
              : ((SocketChannel) Reflect.call(worker, "channel")).isOpen();
      if (isOpen && !idle.contains(worker)) {
        return false;
      }
    }
    return true;
  }
}
