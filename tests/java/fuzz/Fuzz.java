package fuzz;

import io.sparkflame.model.Coverage;
import io.sparkflame.sampling.FrameNames;
import io.sparkflame.wire.Decoder;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.StringReader;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;

/**
 * Gives every file of a folder to one parser, and prints a line for each: "read" or "refused". An
 * exception is a refusal, which the parsers' callers report. An error, such as a full heap, ends
 * it.
 */
public final class Fuzz {
  private Fuzz() {}

  public static void main(String[] arguments) throws Throwable {
    File[] files = new File(arguments[1]).listFiles();
    Arrays.sort(files);
    for (File file : files) {
      System.out.print(file.getName() + " ");
      System.out.flush();
      try {
        parse(arguments[0], Files.readAllBytes(file.toPath()));
        System.out.println("read");
      } catch (InvocationTargetException thrown) {
        if (thrown.getCause() instanceof Error) {
          throw thrown.getCause();
        }
        System.out.println("refused");
      }
    }
  }

  private static void parse(String kind, byte[] bytes) throws ReflectiveOperationException {
    String text = new String(bytes, StandardCharsets.UTF_8);
    switch (kind) {
      case "jfr":
        Object events = make("engines.async.JfrEvents", 1000L, 1000L, new FrameNames());
        call(events, "read", bytes, new ArrayList<>());
        break;
      case "wire":
        java.util.function.BiConsumer<Object, Object> nowhere = (sender, message) -> {};
        call(new Decoder(), "decode", bytes, nowhere);
        break;
      case "report":
        call(call(make("python.ReportLine", "python"), "parse", text), "tasksBegun");
        break;
      case "perf":
        Object script = make("engines.perf.PerfScript", "41");
        call(script, "read", new BufferedReader(new StringReader(text)), (Runnable) () -> {});
        call(script, "take", new Coverage());
        break;
      default:
        Object texts = make("history.Texts", 1L << 24);
        call(make("history.SegmentReader", new ByteArrayInputStream(bytes), texts), "table");
    }
  }

  private static Object make(String name, Object... arguments) throws ReflectiveOperationException {
    Constructor<?> only = Class.forName("io.sparkflame." + name).getDeclaredConstructors()[0];
    only.setAccessible(true);
    return only.newInstance(arguments);
  }

  private static Object call(Object owner, String name, Object... arguments)
      throws ReflectiveOperationException {
    Method method =
        Arrays.stream(owner.getClass().getDeclaredMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .get();
    method.setAccessible(true);
    return method.invoke(owner, arguments);
  }
}
