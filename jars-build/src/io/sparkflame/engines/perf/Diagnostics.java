package io.sparkflame.engines.perf;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** The commands of jcmd, run within this JVM. */
final class Diagnostics {
  private Diagnostics() {}

  static String run(String operation, boolean takesArguments) throws JMException {
    return (String)
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                operation,
                takesArguments ? new Object[] {new String[0]} : null,
                takesArguments ? new String[] {String[].class.getName()} : null);
  }
}
