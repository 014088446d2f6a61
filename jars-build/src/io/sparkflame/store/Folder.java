package io.sparkflame.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** A profile's folder on some file system. Names are relative to it. */
public interface Folder {
  /** Produces a file's bytes. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** The folder's full URL. */
  String location();

  /** Creates or replaces a file, in such a way that no reader ever sees a part of it. */
  void publish(String name, Content content) throws IOException;

  /** Reads a plain file, and follows no link to one. */
  InputStream open(String name) throws IOException;

  void delete(String name) throws IOException;

  /** The names in a subfolder; none if it is missing. */
  List<String> list(String name) throws IOException;
}
