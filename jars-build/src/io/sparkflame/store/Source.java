package io.sparkflame.store;

import io.sparkflame.core.Settings;
import java.util.UUID;

/** Who writes a profile, and of what. */
public final class Source {
  public final String application;
  public final String name;
  public final Settings settings;

  /** Unique, so that several driver attempts or JVMs can share a folder. */
  public final String writer;

  public Source(String application, String name, String writerKind, Settings settings) {
    this.application = application;
    this.name = name;
    this.settings = settings;
    this.writer = writerKind + "-" + UUID.randomUUID().toString().substring(0, 8);
  }
}
