package io.sparkflame.agent;

import io.sparkflame.store.Folder;
import io.sparkflame.store.HadoopFolder;
import io.sparkflame.store.LocalFolder;
import io.sparkflame.store.Store;
import java.io.IOException;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;

/** Opens an agent's folder. Hadoop is touched only for a URL, and not before the first write. */
final class Outputs {
  private Outputs() {}

  static Store.Opener opener(String output, String child) {
    if (!output.matches("[a-zA-Z][\\w+.-]+:/.*") || output.startsWith("file:")) {
      return () ->
          new LocalFolder(Paths.get(output.replaceFirst("^file:(//)?", "")).resolve(child));
    }
    if (Outputs.class.getClassLoader().getResource("org/apache/hadoop/fs/FileSystem.class")
        == null) {
      return () -> {
        throw new IOException("Hadoop is not on this JVM's class path; name a local folder");
      };
    }
    return () -> OnHadoop.open(output, child);
  }

  /** A class of its own, so that the other links without Hadoop. */
  private static final class OnHadoop {
    static Folder open(String output, String child) throws IOException {
      Configuration configuration = new Configuration();
      // A container has moments to live when it is told to stop.
      configuration.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 25);
      configuration.setInt("dfs.client.block.write.locateFollowingBlock.retries", 9);
      return HadoopFolder.opener(output, child, configuration).open();
    }
  }
}
