package io.sparkflame.expressions;

/** Says why some generated code cannot be traced to its expressions. */
public final class Unmapped extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Unmapped(String reason) {
    super(reason, null, false, false);
  }
}
