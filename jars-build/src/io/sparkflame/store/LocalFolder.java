package io.sparkflame.store;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** A folder on this machine's disk. Unlike Hadoop's local file system, it renames atomically. */
public final class LocalFolder implements Folder {
  private final Path root;

  public LocalFolder(Path root) {
    this.root = root.toAbsolutePath();
  }

  @Override
  public String location() {
    return "file://" + root;
  }

  @Override
  public void publish(String name, Content content) throws IOException {
    Path target = root.resolve(name);
    Files.createDirectories(target.getParent());
    Path partial = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = Files.newOutputStream(partial)) {
        content.writeTo(out);
      }
      Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  @Override
  public InputStream open(String name) throws IOException {
    Path file = root.resolve(name);
    // Opening a pipe would wait for ever.
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new NoSuchFileException(name + " is missing, or is no plain file");
    }
    return Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(root.resolve(name));
  }

  @Override
  public List<String> list(String name) {
    String[] names = new File(root.toFile(), name).list();
    return names == null ? Collections.emptyList() : Arrays.asList(names);
  }
}
