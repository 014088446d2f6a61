package io.sparkflame.spark;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.BlockManagerId;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** What the driver's scheduler knows and does that Spark has no public Java method for. */
public final class Scheduler {
  private final SparkContext context;

  public Scheduler(SparkContext context) {
    this.context = context;
  }

  public int nextStageId() throws ReflectiveOperationException {
    return ((AtomicInteger) Reflect.field(context.dagScheduler(), "nextStageId")).get();
  }

  /** The live executors' hosts, by id. */
  public Map<String, String> executors() throws ReflectiveOperationException {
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

  /** An RDD of these executors' ids, each of which prefers to run on that executor. */
  @SuppressWarnings("unchecked")
  public JavaRDD<String> oneTaskEach(Map<String, String> hosts)
      throws ReflectiveOperationException {
    List<Object> placed = new ArrayList<>();
    for (Map.Entry<String, String> host : hosts.entrySet()) {
      String location = "executor_" + host.getValue() + "_" + host.getKey();
      placed.add(
          new Tuple2<>(host.getKey(), Reflect.sequence(Collections.singletonList(location))));
    }
    Method makeRdd =
        Arrays.stream(SparkContext.class.getMethods())
            .filter(method -> method.getName().equals("makeRDD") && method.getParameterCount() == 2)
            .findFirst()
            .orElseThrow(NoSuchMethodException::new);
    ClassTag<String> strings = ClassTag$.MODULE$.apply(String.class);
    return JavaRDD.fromRDD(
        (RDD<String>) makeRdd.invoke(context, Reflect.sequence(placed), strings), strings);
  }
}
