package io.sparkflame.agent;

import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which JVM this is: a YARN container, or else a process on a host. */
final class JvmIdentity {
  private static final Pattern CONTAINER =
      Pattern.compile("container_(?:e\\d+_)?(\\d+_\\d+)_(\\d+)_\\d+");
  private static final Pattern TASK_ATTEMPT =
      Pattern.compile("\\battempt_\\d+_\\d+_[mr]_\\d+_\\d+\\b");

  final boolean isContainer;
  final String application;

  /** The main class or jar, without the arguments, which may hold secrets. */
  final String name;

  /** Below the output. Each JVM has its own, so that none writes over another's files. */
  final String folder;

  final Labels labels;

  JvmIdentity() {
    String command = System.getProperty("sun.java.command", "");
    name = new File(command.split(" ", 2)[0]).getName();
    String process = ManagementFactory.getRuntimeMXBean().getName();
    Labels jvm =
        Labels.NONE
            .with(Label.ROLE, "jvm")
            .with(Label.HOST, process.substring(process.indexOf('@') + 1));
    Matcher container = CONTAINER.matcher(String.valueOf(System.getenv("CONTAINER_ID")));
    isContainer = container.matches();
    String unique = "-" + Long.toString(System.currentTimeMillis(), 36);
    if (isContainer) {
      application = "application_" + container.group(1);
      folder = application + "/" + container.group() + unique;
      Matcher task = TASK_ATTEMPT.matcher(command);
      String attempt =
          task.find()
              ? task.group()
              : String.format(
                  Locale.ROOT,
                  "appattempt_%s_%06d",
                  container.group(1),
                  Long.valueOf(container.group(2)));
      labels =
          jvm.with(Label.EXECUTOR, container.group())
              .with(Label.CONTAINER, container.group())
              .with(Label.ATTEMPT, attempt);
    } else {
      application = name.replaceFirst("\\.jar$", "").replaceAll(".*\\.|[^\\w-]", "");
      folder = (application + "-" + process).replaceAll("[^\\w.-]|^-", "_") + unique;
      labels = jvm.with(Label.EXECUTOR, process);
    }
  }
}
