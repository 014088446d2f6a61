package probes;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Table;
import io.sparkflame.store.Archive;
import io.sparkflame.store.LocalFolder;
import io.sparkflame.store.Store;
import io.sparkflame.store.WriterInfo;
import io.sparkflame.util.Log;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.Map;

/** A real archive and store on a local folder, on a clock that the test sets. */
public final class Stored {
  public final Archive archive;

  private final Store store;

  public Stored(String folder, Map<String, String> given, long maxBytes) {
    Settings settings = new Settings(given, "");
    archive = new Archive(settings, maxBytes);
    WriterInfo writer = new WriterInfo("app", "probe", "driver", settings);
    store =
        new Store(
            archive,
            writer,
            () -> new LocalFolder(Paths.get(folder)),
            location -> {},
            Log.silent());
  }

  public void add(Table table, long millis) {
    archive.add(table, millis);
    store.update();
  }

  public String finish(long millis) throws IOException {
    Table last = new Table();
    last.coverage.finished = true;
    archive.add(last, millis);
    return store.finish();
  }
}
