package io.sparkflame.spark;

import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.TaskContext;

/**
 * Finds the Python workers that one task starts. Spark keeps no list of them, but each leaves a
 * completion listener that holds its socket.
 */
public final class WorkerSockets {
  private final List<?> listeners;
  private int listenersSeen;
  private Integer port;
  private Thread feeder;

  public WorkerSockets(TaskContext context) throws ReflectiveOperationException {
    // A barrier task's context only wraps the real one.
    Object real =
        context instanceof org.apache.spark.BarrierTaskContext
            ? Reflect.field(context, "taskContext")
            : context;
    listeners = (List<?>) Reflect.field(real, "onCompleteCallbacks");
  }

  /** Tells the port and the feeding thread of each new worker, in the order of their start. */
  public void findNew(BiConsumer<Integer, Thread> receiver) throws ReflectiveOperationException {
    for (Object[] all = listeners.toArray(); listenersSeen < all.length; listenersSeen++) {
      port = null;
      feeder = null;
      search(all[listenersSeen]);
      if (port != null) {
        receiver.accept(port, feeder);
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
        port = ((Socket) held).getLocalPort();
      } else if (held.getClass().getName().endsWith(".PythonWorker")) {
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
