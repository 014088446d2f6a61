package io.sparkflame.model;

import java.util.Arrays;

/** An immutable value for each label, null where it is unknown. */
public final class Labels {
  public static final Labels NONE = new Labels(new String[Label.values().length]);

  private final String[] values;
  private final int hash;

  /** Takes ownership of the array, which is indexed by the labels' ordinals. */
  public Labels(String[] values) {
    this.values = values;
    this.hash = Arrays.hashCode(values);
  }

  public String get(Label label) {
    return values[label.ordinal()];
  }

  public Labels with(Label label, Object value) {
    String[] changed = values.clone();
    changed[label.ordinal()] = value == null ? null : value.toString();
    return new Labels(changed);
  }

  public Labels without(Label... labels) {
    String[] changed = values.clone();
    for (Label label : labels) {
      changed[label.ordinal()] = null;
    }
    return Arrays.equals(changed, values) ? this : new Labels(changed);
  }

  /** In local mode, the one executor lives in the driver's JVM. */
  public boolean isLocalExecutor() {
    return !isDriver() && "driver".equals(get(Label.EXECUTOR));
  }

  public boolean isDriver() {
    return "driver".equals(get(Label.ROLE));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public boolean equals(Object other) {
    return this == other
        || other instanceof Labels && Arrays.equals(values, ((Labels) other).values);
  }
}
