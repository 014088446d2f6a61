package io.sparkflame.store;

import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The profiler's own Hadoop clients, which it never closes.
 *
 * <p>They are outside Hadoop's cache, because Hadoop's shutdown hook closes the cached ones: it
 * would race the last write, or hold up the exit behind one that hangs. And closing a client can
 * break the job's: S3A closes its credential providers, and the AWS SDK shares its default provider
 * across the JVM. The ABFS and GCS connectors also close the token providers that users plug in. So
 * a client stays, and is used again for the same user and settings.
 */
final class HadoopClients {
  private static final Map<List<Object>, FileSystem> OPEN = new ConcurrentHashMap<>();

  private HadoopClients() {}

  static FileSystem of(Path path, Configuration configuration) throws IOException {
    Configuration own = new Configuration(configuration);
    URI uri = path.toUri().getScheme() == null ? FileSystem.getDefaultUri(own) : path.toUri();
    own.setBoolean("fs." + uri.getScheme() + ".impl.disable.cache", true);
    // S3A closes itself if its check of the bucket fails, and may abort the job's uploads as it
    // starts.
    own.setInt("fs.s3a.bucket.probe", 0);
    own.setBoolean("fs.s3a.multipart.purge", false);
    List<Object> key =
        Arrays.asList(
            uri.getScheme(),
            uri.getAuthority(),
            UserGroupInformation.getCurrentUser(),
            own.getValByRegex("^(fs|dfs|google|hadoop\\.security)\\."));
    // No lock is held while a client starts, since that may hang.
    if (!OPEN.containsKey(key)) {
      OPEN.put(key, path.getFileSystem(own));
    }
    return OPEN.get(key);
  }
}
