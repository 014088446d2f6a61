package probes;

import io.sparkflame.util.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A log that keeps its lines. */
public final class Heard {
  public final List<String> lines = new CopyOnWriteArrayList<>();
  public final Log log = new Log(lines::add, lines::add);
}
