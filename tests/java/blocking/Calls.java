package blocking;

import io.netty.channel.epoll.Epoll;
import io.sparkflame.config.Settings;
import io.sparkflame.engines.EngineChoice;
import io.sparkflame.model.Coverage;
import io.sparkflame.sampling.Engine;
import io.sparkflame.util.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.net.unix.DomainSocket;
import org.apache.hadoop.util.NativeCodeLoader;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RateLimiter;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteOptions;

/** Blocks in native calls while async-profiler signals the thread, and says what came of each. */
public final class Calls {
  private static final int MILLIS = 300;

  private interface Call {
    Object run() throws Exception;
  }

  private Calls() {}

  /** Takes a scratch folder. */
  public static void main(String[] arguments) throws Exception {
    Map<String, String> given = new HashMap<>();
    given.put("interval", "1ms");
    given.put("budget", "100%");
    EngineChoice choice =
        new EngineChoice(new Settings(given, ""), Engine.Target.TASKS, false, System.err::println);
    choice.engine().follow(Thread.currentThread());
    Map<String, Object> results = new LinkedHashMap<>();
    results.put(
        "sleep",
        timed(
            () -> {
              Thread.sleep(MILLIS);
              return "done";
            }));
    results.put("selector", timed(Calls::select));
    results.put("socket", timed(Calls::readSocket));
    results.put("netty", timed(() -> netty(choice.engine())));
    results.put("rocksdb", timed(() -> rocksDb(arguments[0])));
    if (NativeCodeLoader.isNativeCodeLoaded()) {
      results.put("hadoop", timed(Calls::domainSocket));
    }
    results.put("samples", choice.drain(new Coverage(), true).size());
    System.out.println(Json.write(results));
  }

  private static String timed(Call call) throws Exception {
    long start = System.nanoTime();
    Object result = call.run();
    return result + (System.nanoTime() - start < (MILLIS - 2) * 1_000_000L ? " too early" : "");
  }

  private static Object select() throws IOException {
    try (Selector selector = Selector.open()) {
      return selector.select(MILLIS);
    }
  }

  private static Object readSocket() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
      socket.setSoTimeout(MILLIS);
      return socket.getInputStream().read();
    } catch (SocketTimeoutException expected) {
      return "timed out";
    }
  }

  @SuppressWarnings("deprecation")
  private static Object netty(Engine engine) throws Exception {
    Epoll.ensureAvailability();
    io.netty.channel.EventLoopGroup loop = new io.netty.channel.epoll.EpollEventLoopGroup(1);
    try {
      engine.follow(loop.submit(Thread::currentThread).get());
      return loop.schedule(() -> "done", MILLIS, TimeUnit.MILLISECONDS).get();
    } finally {
      loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }
  }

  /** The rate limit makes the flush wait in native code. */
  private static Object rocksDb(String folder) throws Exception {
    RocksDB.loadLibrary();
    Random dice = new Random(1);
    byte[] value = new byte[1000];
    try (RateLimiter limit = new RateLimiter(400_000);
        Options options = new Options().setCreateIfMissing(true).setRateLimiter(limit);
        RocksDB store = RocksDB.open(options, folder + "/rocks");
        WriteOptions synced = new WriteOptions().setSync(true);
        FlushOptions waiting = new FlushOptions().setWaitForFlush(true)) {
      for (int key = 0; key < 300; key++) {
        dice.nextBytes(value);
        store.put(synced, new byte[] {(byte) key, (byte) (key >> 8)}, value);
      }
      store.flush(waiting);
      return store.getProperty("rocksdb.estimate-num-keys");
    }
  }

  /** What HDFS uses for short-circuit reads. */
  private static Object domainSocket() throws Exception {
    DomainSocket[] pair = DomainSocket.socketpair();
    pair[0].setAttribute(DomainSocket.RECEIVE_TIMEOUT, MILLIS);
    try {
      return pair[0].getInputStream().read();
    } catch (SocketTimeoutException expected) {
      return "timed out";
    }
  }
}
