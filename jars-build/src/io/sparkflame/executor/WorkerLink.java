package io.sparkflame.executor;

import io.sparkflame.core.Log;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.CpuMeter;
import io.sparkflame.spark.Reflect;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.apache.spark.TaskContext;

/** The JVM's end of one of a task's Python workers. */
final class WorkerLink {
  final long noticed = System.nanoTime();

  /** Zero on a Unix socket. */
  int port;

  /** On Spark 3.5, the thread that runs the operators upstream of the worker. */
  Thread feeder;

  final CpuMeter feederMeter = new CpuMeter(0);
  boolean feederWasSeen;

  /** The JVM frames under which the worker was last seen. */
  Stack caller;

  private boolean found;

  /**
   * Adds the workers that the task has started since the last call, in the order of their start.
   * Spark keeps no list of them, but each leaves a completion listener that holds its socket.
   */
  static void discover(TrackedTask task, Log log) {
    task.hidesWorkers =
        task.hidesWorkers || !log.guard("see a task's workers", () -> readListeners(task));
  }

  private static void readListeners(TrackedTask task) throws ReflectiveOperationException {
    TaskContext context = task.context;
    if (context == null) {
      return;
    }
    if (task.listeners == null) {
      // A barrier task's context only wraps the real one.
      Object real =
          context instanceof org.apache.spark.BarrierTaskContext
              ? Reflect.field(context, "taskContext")
              : context;
      task.listeners = (List<?>) Reflect.field(real, "onCompleteCallbacks");
    }
    Object[] listeners = task.listeners.toArray();
    for (; task.listenersSeen < listeners.length; task.listenersSeen++) {
      WorkerLink link = new WorkerLink();
      link.search(listeners[task.listenersSeen]);
      if (link.found) {
        task.links.add(link);
      }
    }
  }

  private void search(Object listener) throws ReflectiveOperationException {
    String type = listener.getClass().getName();
    boolean isRunners = type.startsWith("org.apache.spark.api.python.BasePythonRunner$$Lambda");
    if (!isRunners && !type.startsWith("org.apache.spark.TaskContext$$anon")) {
      return;
    }
    for (Object held : Reflect.fields(listener)) {
      if (held == null) {
        continue;
      }
      if (!isRunners) {
        search(held);
      } else if (held instanceof Thread) {
        feeder = (Thread) held;
      } else if (held instanceof Socket) {
        found = true;
        port = ((Socket) held).getLocalPort();
      } else if (held.getClass().getName().endsWith(".PythonWorker")) {
        found = true;
        port = portOf((SocketChannel) Reflect.call(held, "channel"));
      }
    }
  }

  private static int portOf(SocketChannel channel) {
    try {
      return channel.socket().getLocalPort();
    } catch (UnsupportedOperationException unixSocket) {
      return 0;
    }
  }
}
