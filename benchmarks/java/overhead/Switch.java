package overhead;

import io.sparkflame.SparkFlamePlugin;
import io.sparkflame.engines.async.AsyncEngine;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.scheduler.SparkListenerInterface;

/**
 * The real plugin, which a job can turn off and on. While it is off, no hook or listener of its is
 * called, its sampling threads are blocked, and async-profiler is stopped. What falls due meanwhile
 * is done once it is on.
 */
public final class Switch implements SparkPlugin {
  private static final String OFF = "overhead.off";
  private static final LongAdder HOOK_NANOS = new LongAdder();
  private static final LongAdder INIT_NANOS = new LongAdder();
  private static final List<SparkListenerInterface> REMOVED = new ArrayList<>();

  private static DriverPlugin driver;
  private static Hold driverSampler;
  private static Hold executorSampler;
  private static Object engine;

  private final SparkPlugin real = new SparkFlamePlugin();

  /** Called on the driver, between jobs. */
  public static void turn(SparkContext context, boolean on)
      throws ReflectiveOperationException, TimeoutException {
    if (driverSampler == null) {
      driverSampler = new Hold(field(field(driver, "application"), "driverThreads"));
    }
    context.listenerBus().waitUntilEmpty();
    context.setLocalProperty(OFF, on ? null : "true");
    turnSampling(driverSampler, on);
    if (on) {
      REMOVED.forEach(listener -> context.listenerBus().addToQueue(listener, "sparkflame"));
      REMOVED.clear();
      return;
    }
    for (SparkListenerInterface listener : context.listenerBus().listeners()) {
      if (listener.getClass().getName().startsWith("io.sparkflame.")) {
        context.removeSparkListener(listener);
        REMOVED.add(listener);
      }
    }
  }

  /** Called on the executor, in a task of its own. */
  public static String turnExecutor(boolean on) throws ReflectiveOperationException {
    turnSampling(executorSampler, on);
    return "";
  }

  @SuppressWarnings("unchecked")
  private static void turnSampling(Hold sampler, boolean on) throws ReflectiveOperationException {
    sampler.set(true);
    List<Object> users = (List<Object>) field(AsyncEngine.class, "USERS");
    engine = users.isEmpty() ? engine : users.get(0);
    if (engine != null) {
      Method collect = AsyncEngine.class.getDeclaredMethod("collect", AsyncEngine.class);
      collect.setAccessible(true);
      synchronized (field(AsyncEngine.class, "LOCK")) {
        users.clear();
        if (on) {
          users.add(engine);
        }
        // async-profiler's timer thread takes the name of the thread that starts it.
        String name = Thread.currentThread().getName();
        Thread.currentThread().setName("sparkflame-timer");
        collect.invoke(null, engine);
        Thread.currentThread().setName(name);
      }
    }
    sampler.set(!on);
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field =
        (owner instanceof Class ? (Class<?>) owner : owner.getClass()).getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  /** Called on the executor. */
  public static long hookNanos() {
    return HOOK_NANOS.sum();
  }

  /** How long the plugin held up this JVM's start. */
  public static long initNanos() {
    return INIT_NANOS.sum();
  }

  @Override
  public DriverPlugin driverPlugin() {
    driver = real.driverPlugin();
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext context, PluginContext plugin) {
        long before = System.nanoTime();
        Map<String, String> settings = driver.init(context, plugin);
        INIT_NANOS.add(System.nanoTime() - before);
        return settings;
      }

      @Override
      public void registerMetrics(String application, PluginContext plugin) {
        long before = System.nanoTime();
        driver.registerMetrics(application, plugin);
        INIT_NANOS.add(System.nanoTime() - before);
      }

      @Override
      public Object receive(Object message) throws Exception {
        return driver.receive(message);
      }

      @Override
      public void shutdown() {
        driver.shutdown();
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new OnExecutor(real.executorPlugin());
  }

  private static final class OnExecutor implements ExecutorPlugin {
    private final ExecutorPlugin real;

    private volatile boolean isOff;

    OnExecutor(ExecutorPlugin real) {
      this.real = real;
    }

    @Override
    public void init(PluginContext context, Map<String, String> settings) {
      long before = System.nanoTime();
      real.init(context, settings);
      INIT_NANOS.add(System.nanoTime() - before);
      try {
        executorSampler = new Hold(field(real, "sampler"));
      } catch (ReflectiveOperationException renamed) {
        throw new IllegalStateException(renamed);
      }
    }

    @Override
    public void onTaskStart() {
      isOff = TaskContext.get().getLocalProperty(OFF) != null;

      timed(real::onTaskStart);
    }

    @Override
    public void onTaskSucceeded() {
      timed(real::onTaskSucceeded);
    }

    private void timed(Runnable hook) {
      if (!isOff) {
        long before = System.nanoTime();
        hook.run();
        HOOK_NANOS.add(System.nanoTime() - before);
      }
    }

    @Override
    public void shutdown() {
      executorSampler.set(false);
      real.shutdown();
    }
  }
}
