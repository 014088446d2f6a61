package io.sparkflame.attach;

import io.sparkflame.spark.OwnJobs;
import io.sparkflame.spark.Scheduler;
import io.sparkflame.wire.Message;
import io.sparkflame.wire.StandaloneMessages;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.api.java.function.PairFunction;
import scala.Tuple2;

/** Runs a command as an RDD job. It sets local properties, so it needs a thread of its own. */
final class CommandRunner {
  private static final int FAN_IN = 32;

  private final SparkContext context;

  CommandRunner(SparkContext context) {
    this.context = context;
  }

  /**
   * What those executors answered, reduced on the cluster; nothing if no slot came free in time.
   */
  Message run(SamplerCommand command, Map<String, String> hosts, long nanos) throws Exception {
    context.setLocalProperties(new Properties());
    context.setLocalProperty(OwnJobs.PROPERTY, "true");
    context.setJobDescription(
        "sparkflame: " + command.kind.name().toLowerCase(Locale.ROOT) + " sampling");
    JavaRDD<byte[]> messages = new Scheduler(context).oneTaskEach(hosts).map(command);
    int parts = command.kind == SamplerCommand.Kind.START ? 1 : hosts.size();
    while (parts > 1) {
      parts = (parts + FAN_IN - 1) / FAN_IN;
      messages = messages.mapToPair(new ByGroup()).reduceByKey(new Merge(), parts).values();
    }
    JavaFutureAction<List<byte[]>> job = messages.collectAsync();
    Message answers = new Message();
    try {
      for (byte[] message : job.get(nanos, TimeUnit.NANOSECONDS)) {
        answers.addAll(StandaloneMessages.unpack(message));
      }
      return answers;
    } catch (TimeoutException busy) {
      return answers;
    } finally {
      if (!job.isDone()) {
        job.cancel(false);
      }
    }
  }

  private static final class ByGroup implements PairFunction<byte[], Integer, byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    public Tuple2<Integer, byte[]> call(byte[] message) {
      return new Tuple2<>(TaskContext.getPartitionId() / FAN_IN, message);
    }
  }

  private static final class Merge implements Function2<byte[], byte[], byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    public byte[] call(byte[] one, byte[] other) throws Exception {
      return StandaloneMessages.merge(one, other);
    }
  }
}
