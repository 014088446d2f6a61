package io.sparkflame.ui;

import io.sparkflame.findings.Findings;
import io.sparkflame.store.Archive;
import io.sparkflame.store.WriterInfo;

/** The profile that a request is answered from, until it is closed. */
public final class Served implements AutoCloseable {
  /** A running application, or its folder. */
  public interface Source {
    Served current() throws InterruptedException, Missing;
  }

  /** Its message is for the user. */
  public static final class Missing extends Exception {
    private static final long serialVersionUID = 1;

    final int status;

    public Missing(String cause) {
      this(cause, 404);
    }

    public static Missing forNow(String cause) {
      return new Missing(cause + "; try again", 503);
    }

    private Missing(String cause, int status) {
      super(cause);
      this.status = status;
    }
  }

  final Archive archive;
  final WriterInfo writer;

  /** Those that the job stored; null if it has not. */
  final Findings findings;

  private final Runnable onClose;

  public Served(Archive archive, WriterInfo writer, Findings findings, Runnable onClose) {
    this.onClose = onClose;
    this.archive = archive;
    this.writer = writer;
    this.findings = findings;
  }

  @Override
  public void close() {
    onClose.run();
  }
}
