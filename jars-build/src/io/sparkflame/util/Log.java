package io.sparkflame.util;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * The profiler's voice. Each kind of warning is given once, so that logging never costs the job.
 */
public final class Log {
  /** Work that may fail in any way. */
  public interface Action {
    void run() throws Exception;
  }

  private static final String PREFIX = "sparkflame: ";

  private final Consumer<String> information;
  private final Consumer<String> warnings;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  public Log(Consumer<String> information, Consumer<String> warnings) {
    this.information = information;
    this.warnings = warnings;
  }

  public static Log toStandardError() {
    return new Log(System.err::println, System.err::println);
  }

  public static Log silent() {
    return new Log(line -> {}, line -> {});
  }

  public void info(String message) {
    information.accept(PREFIX + UrlPasswords.hide(message));
  }

  public void warnOnce(String kind, String message) {
    if (warned.add(kind)) {
      warnings.accept(PREFIX + UrlPasswords.hide(message));
    }
  }

  /** Runs the action, and turns any failure into a warning: none may reach the job. */
  public boolean guard(String what, Action action) {
    try {
      action.run();
      return true;
    } catch (Throwable failure) {
      warnOnce(what, "could not " + what + " (" + describe(failure) + "); the job runs on");
      return false;
    }
  }

  /** The failure's root cause, on one line. */
  public static String describe(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause.getCause() != null && depth < 10; depth++) {
      cause = cause.getCause();
    }
    String type = cause.getClass().getSimpleName();
    return cause.getMessage() == null ? type : type + ": " + cause.getMessage().split("\n", 2)[0];
  }
}
