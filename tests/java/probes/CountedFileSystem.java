package probes;

import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Notes each time that a client is opened or closed. */
public final class CountedFileSystem extends RawLocalFileSystem {
  public static final List<String> EVENTS = new CopyOnWriteArrayList<>();

  @Override
  public void initialize(URI uri, Configuration configuration) {
    EVENTS.add("open " + configuration.get("fs.counted.key"));
  }

  @Override
  public URI getUri() {
    return URI.create("counted://one");
  }

  @Override
  public void close() {
    EVENTS.add("close");
  }
}
