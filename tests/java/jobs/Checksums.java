package jobs;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** A job with no Python in it: it reads text, spends its time in one method, and shuffles. */
public final class Checksums {
  private Checksums() {}

  static long hotMethod(String line) {
    long sum = line.hashCode();
    for (long until = System.nanoTime() + 20_000_000; System.nanoTime() < until; ) {
      for (int step = 0; step < 20_000; step++) {
        sum = (sum * 31) ^ (sum >>> 7);
      }
    }
    return sum;
  }

  public static void main(String[] arguments) throws IOException {
    try (JavaSparkContext context = new JavaSparkContext(new SparkConf().setAppName("checksums"))) {
      long groups =
          context
              .textFile(arguments[0], 4)
              .mapToPair(line -> new Tuple2<>(line.length(), hotMethod(line)))
              .reduceByKey(Long::sum)
              .count();
      // Jobs do this, and it closes the instance that the whole JVM shares.
      new Path(arguments[0]).getFileSystem(context.hadoopConfiguration()).close();
      System.out.println("{\"groups\": " + groups + "}");
    }
  }
}
