package io.sparkflame.history;

import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.status.ElementTrackingStore;

/** Makes javac write the method with the return type that it has under Scala 2.12 as well. */
interface UnderScala212 {
  scala.collection.Seq<SparkListener> createListeners(SparkConf conf, ElementTrackingStore store);
}
