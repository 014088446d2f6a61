package probes;

import io.sparkflame.threads.CoreWaits;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Core waits, with scheduler times that a test sets. */
public final class Waits {
  private final Map<Long, long[]> times = new HashMap<>();
  private final CoreWaits waits = new CoreWaits(id -> times.getOrDefault(id, new long[2]));

  public void set(long thread, long ran, long waited) {
    times.put(thread, new long[] {ran, waited});
  }

  /** Of the threads from 1 to that number. */
  public double[] ratios(int threads) {
    Map<Long, Double> found =
        waits.wallPerCpu(LongStream.rangeClosed(1, threads).boxed().collect(Collectors.toSet()));
    return LongStream.rangeClosed(1, threads).mapToDouble(found::get).toArray();
  }
}
