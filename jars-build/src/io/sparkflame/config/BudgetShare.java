package io.sparkflame.config;

import io.sparkflame.util.Resources;

/** The rows of sparkflame/worker/budget.tsv that the JVM uses. */
public enum BudgetShare {
  ASYNC_OR_PERF,
  JMX_IN_TASKS,
  JMX_BESIDE_PYTHON,
  JMX_ON_DRIVER,
  JMX_UNDER_AGENT,
  EXPRESSIONS;

  private final double share =
      Double.parseDouble(
          Resources.table("/python/_sparkflame/budget.tsv").stream()
              .filter(row -> row[0].equalsIgnoreCase(name()))
              .findFirst()
              .get()[1]);

  /** As a share of the time that is sampled. */
  public double of(Settings settings) {
    return share * settings.budget;
  }
}
