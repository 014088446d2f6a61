package io.sparkflame.session;

import io.sparkflame.spark.OwnJobs;
import io.sparkflame.spark.Reflect;
import io.sparkflame.wire.Message;
import io.sparkflame.wire.Parcel;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.api.java.function.PairFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.BlockManagerId;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Runs an errand as an RDD job. It sets local properties, so it needs a thread of its own. */
final class Courier {
  private static final int FAN_IN = 32;

  private final SparkContext context;

  Courier(SparkContext context) {
    this.context = context;
  }

  /** The live executors' hosts, by id. */
  Map<String, String> executors() throws ReflectiveOperationException {
    Map<String, String> hosts = new TreeMap<>();
    Object managers = context.env().blockManager().master().getMemoryStatus();
    for (Tuple2<?, ?> entry : Reflect.elements(managers, Tuple2.class)) {
      BlockManagerId manager = (BlockManagerId) entry._1();
      if (context.isLocal() || !manager.isDriver()) {
        hosts.put(manager.executorId(), manager.host());
      }
    }
    return hosts;
  }

  /**
   * What those executors answered, reduced on the cluster; nothing if no slot came free in time.
   */
  Message run(Errand errand, Map<String, String> hosts, long nanos) throws Exception {
    context.setLocalProperties(new Properties());
    context.setLocalProperty(OwnJobs.PROPERTY, "true");
    context.setJobDescription(
        "sparkflame: " + errand.kind.name().toLowerCase(Locale.ROOT) + " sampling");
    JavaRDD<byte[]> parcels = oneTaskEach(hosts).map(errand);
    int parts = errand.kind == Errand.Kind.START ? 1 : hosts.size();
    while (parts > 1) {
      parts = (parts + FAN_IN - 1) / FAN_IN;
      parcels = parcels.mapToPair(new ByGroup()).reduceByKey(new Merge(), parts).values();
    }
    JavaFutureAction<List<byte[]>> job = parcels.collectAsync();
    Message answers = new Message();
    try {
      for (byte[] parcel : job.get(nanos, TimeUnit.NANOSECONDS)) {
        answers.addAll(Parcel.unpack(parcel));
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

  @SuppressWarnings("unchecked")
  private JavaRDD<String> oneTaskEach(Map<String, String> hosts)
      throws ReflectiveOperationException {
    List<Object> placed = new ArrayList<>();
    for (Map.Entry<String, String> host : hosts.entrySet()) {
      String location = "executor_" + host.getValue() + "_" + host.getKey();
      placed.add(new Tuple2<>(host.getKey(), scalaList(Collections.singletonList(location))));
    }
    Method makeRdd =
        Arrays.stream(SparkContext.class.getMethods())
            .filter(method -> method.getName().equals("makeRDD") && method.getParameterCount() == 2)
            .findFirst()
            .orElseThrow(NoSuchMethodException::new);
    ClassTag<String> strings = ClassTag$.MODULE$.apply(String.class);
    return JavaRDD.fromRDD(
        (RDD<String>) makeRdd.invoke(context, scalaList(placed), strings), strings);
  }

  private static Object scalaList(List<?> items) throws ReflectiveOperationException {
    Class<?> converters = Class.forName("scala.collection.JavaConverters");
    return Reflect.call(
        converters.getMethod("asScalaBuffer", List.class).invoke(null, items), "toList");
  }

  private static final class ByGroup implements PairFunction<byte[], Integer, byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    public Tuple2<Integer, byte[]> call(byte[] parcel) {
      return new Tuple2<>(TaskContext.getPartitionId() / FAN_IN, parcel);
    }
  }

  private static final class Merge implements Function2<byte[], byte[], byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    public byte[] call(byte[] one, byte[] other) throws Exception {
      return Parcel.merge(one, other);
    }
  }
}
