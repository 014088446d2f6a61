package io.sparkflame.accounting;

import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Stack;
import io.sparkflame.model.Table;
import io.sparkflame.model.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * With no plugin, an executor's tasks are polled, and short ones may come and go between two polls.
 * The scheduler knows their time, which goes to the short tasks that were seen in the same stage
 * and on the same executor.
 */
public final class UnseenTasks {
  private static final long SHORT_MICROS = 150_000;
  private static final int MAX_ACCOUNTS = 100_000;

  /** One stage on one executor. */
  private static final class Account {
    long missingMicros;
    long shortMicros;
    long lastEndMillis;
    final List<Row> shortRows = new ArrayList<>();
    Labels labels;
  }

  private final Map<List<String>, Account> accounts = new HashMap<>();

  public void taskEnded(int stage, String executor, long micros, long endMillis) {
    List<String> key = Arrays.asList(Integer.toString(stage), executor);
    if (accounts.size() < MAX_ACCOUNTS || accounts.containsKey(key)) {
      Account account = accounts.computeIfAbsent(key, absent -> new Account());
      account.missingMicros += micros;
      account.shortMicros += micros < SHORT_MICROS ? micros : 0;
      account.lastEndMillis = endMillis;
    }
  }

  /** Adds their time to the table, for the executors that were sampled. */
  public void addTo(Table table, Collection<String> executors, long windowMillis) {
    for (Row row : table.rows()) {
      Account account =
          accounts.get(Arrays.asList(row.labels.get(Label.STAGE), row.labels.get(Label.EXECUTOR)));
      if (account != null) {
        account.missingMicros -= row.get(Metric.WALL);
        account.labels = row.labels;
        if (row.labels.get(Label.TASK) == null && !row.stack.equals(Stack.UNSAMPLED)) {
          account.shortRows.add(row);
        }
      }
    }
    accounts.forEach(
        (key, account) -> {
          long unseen = Math.min(account.missingMicros, account.shortMicros);
          if (unseen > 0 && executors.contains(key.get(1)) && !spread(unseen, account.shortRows)) {
            Labels labels =
                account.labels != null
                    ? account.labels.without(Label.TASK, Label.STATE)
                    : Labels.NONE
                        .with(Label.ROLE, "executor")
                        .with(Label.STAGE, key.get(0))
                        .with(Label.EXECUTOR, key.get(1));
            table
                .at(Window.around(account.lastEndMillis, windowMillis), labels, Stack.UNSAMPLED, 0)
                .add(Metric.WALL, unseen);
            table.coverage.add(Counter.UNSAMPLED_US, unseen);
          }
        });
  }

  private static boolean spread(long unseen, List<Row> rows) {
    double seen = rows.stream().mapToLong(row -> row.get(Metric.WALL)).sum();
    for (Row row : seen > 0 ? rows : Collections.<Row>emptyList()) {
      row.add(Metric.CPU, Math.round(row.get(Metric.CPU) * (unseen / seen)))
          .add(Metric.WALL, Math.round(row.get(Metric.WALL) * (unseen / seen)));
    }
    return seen > 0;
  }
}
