package io.sparkflame.model;

import java.util.Locale;

/** What is known about a sample besides its stack. */
public enum Label {
  ROLE(false),
  EXECUTOR(false),
  HOST(false),
  THREAD(false),
  QUERY(true),
  JOB(true),
  DESCRIPTION(false),
  STAGE(true),
  TASK(true),
  STATE(false),
  TAGS(false),
  CONTAINER(false),
  ATTEMPT(false),
  SOURCE(false),
  BATCH(true),
  PHASE(false),
  CODE(false);

  public final String key = name().toLowerCase(Locale.ROOT);
  public final boolean numeric;

  Label(boolean numeric) {
    this.numeric = numeric;
  }
}
