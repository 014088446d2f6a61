package io.sparkflame.store;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Paths;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** A folder on any Hadoop file system. */
public final class HadoopFolder implements Folder {
  /** These publish a file whole when it is closed, and rename by copying. */
  private static final List<String> OBJECT_STORES = Arrays.asList("s3", "s3a", "s3n", "gs", "oss");

  private final FileSystem files;
  private final Path root;

  private HadoopFolder(FileSystem files, Path root) {
    this.files = files;
    this.root = root;
  }

  /**
   * Prepares to open a folder as the current user, whichever thread later does so. Opening may
   * block, so it is left to the thread that writes.
   */
  public static Store.Opener opener(String output, String child, Configuration configuration)
      throws IOException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    PrivilegedExceptionAction<Folder> open = () -> open(new Path(output, child), configuration);
    return () -> {
      try {
        return user.doAs(open);
      } catch (InterruptedException interrupted) {
        throw new InterruptedIOException();
      }
    };
  }

  private static Folder open(Path path, Configuration configuration) throws IOException {
    FileSystem files = HadoopClients.of(path, configuration);
    Path root = files.makeQualified(path);
    return "file".equals(root.toUri().getScheme())
        ? new LocalFolder(Paths.get(root.toUri()))
        : new HadoopFolder(files, root);
  }

  @Override
  public String location() {
    return root.toString();
  }

  @Override
  public void publish(String name, Content content) throws IOException {
    Path target = new Path(root, name);
    if (OBJECT_STORES.contains(root.toUri().getScheme())) {
      write(target, content);
      return;
    }
    Path partial = new Path(target.getParent(), "." + target.getName() + ".tmp");
    write(partial, content);
    if (files instanceof DistributedFileSystem) {
      ((DistributedFileSystem) files).rename(partial, target, Options.Rename.OVERWRITE);
    } else if (!files.rename(partial, target)
        && !(files.delete(target, false) && files.rename(partial, target))) {
      throw new IOException("cannot rename " + partial + " to " + target);
    }
  }

  private void write(Path path, Content content) throws IOException {
    try (OutputStream out = files.create(path, true)) {
      content.writeTo(out);
    }
  }

  @Override
  public InputStream open(String name) throws IOException {
    return files.open(new Path(root, name));
  }

  @Override
  public void delete(String name) throws IOException {
    files.delete(new Path(root, name), false);
  }

  @Override
  public List<String> list(String name) throws IOException {
    List<String> names = new ArrayList<>();
    try {
      for (FileStatus status : files.listStatus(new Path(root, name))) {
        names.add(status.getPath().getName());
      }
    } catch (FileNotFoundException missing) {
      return names;
    }
    return names;
  }
}
