package flink;

import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** A Flink job of lambdas, whose classes have other names in every JVM. */
public final class Tally {
  private Tally() {}

  private static long digest(long number) {
    long sum = number;
    for (long until = System.nanoTime() + 1_000_000; System.nanoTime() < until; ) {
      sum = sum * 31 + 7;
    }
    return sum;
  }

  public static void main(String[] arguments) throws Exception {
    Configuration loopback = new Configuration();
    for (String part :
        Arrays.asList("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      loopback.setString(part, "127.0.0.1");
    }
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(1, loopback);
    flink
        .fromSequence(1, 8000)
        .map(number -> digest(number), Types.LONG)
        .sinkTo(new DiscardingSink<>());
    flink.execute("tally");
  }
}
