package io.sparkflame.driver;

import io.sparkflame.model.Coverage;
import io.sparkflame.model.Coverage.Counter;
import io.sparkflame.model.Coverage.Status;
import io.sparkflame.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Checks what executors reported against what the scheduler knows, to say what is missing. */
public final class ExecutorTracker {
  /** An executor's last message and its tasks' end events may come after its removal. */
  private static final long VERDICT_DELAY = TimeUnit.SECONDS.toNanos(5);

  private static final int MAX_STAGES_OWED = 1000;

  /** A standalone driver often learns only that the connection is gone, which counts as a crash. */
  private static final Pattern ORDERLY_END =
      Pattern.compile(
          "(?i)decommission|killed by|preempt|memory|OOM|deleted|evict|worker lost|shut\\w*"
              + " down|(code|status):? (-10\\d|0|1|52|137|143)\\b");

  private static final Pattern CRASH =
      Pattern.compile("(?i)SIG(SEGV|ABRT|BUS|ILL)|(code|status):? (134|135|139)\\b");

  private static final class Account {
    /** By stage: ended tasks not yet reported; negative where the report came first. */
    final Map<Integer, Integer> owed = new HashMap<>();

    long unreportedMicros;
    int running;
    Status status = Status.SEEN;
    Long removedAt;

    void owe(int stage, int tasks) {
      if (owed.size() >= MAX_STAGES_OWED) {
        // Spark drops events under load, and such debts would stay for ever.
        owed.values().removeIf(count -> count < 0);
      }
      if (owed.size() < MAX_STAGES_OWED || owed.containsKey(stage)) {
        owed.merge(stage, tasks, (old, more) -> old + more == 0 ? null : old + more);
      }
    }

    boolean owesFrom(int firstStage) {
      return owed.entrySet().stream()
          .anyMatch(entry -> entry.getKey() >= firstStage && entry.getValue() > 0);
    }

    boolean isAwaited(int firstStage, boolean runningToo) {
      return status != Status.COMPLETE
          && removedAt == null
          && (owesFrom(firstStage) || runningToo && running > 0);
    }
  }

  private final Map<String, Account> accounts = new HashMap<>();

  private Coverage news = new Coverage();
  private boolean hasCrash;

  public synchronized void added(String executor) {
    accounts.computeIfAbsent(executor, key -> new Account());
    news.mark(executor, Status.SEEN);
  }

  /** Whether an executor was lost for a reason that may have been a crash of its JVM. */
  public synchronized boolean hasCrash() {
    return hasCrash;
  }

  public synchronized void removed(String executor, String reason) {
    if (!ORDERLY_END.matcher(reason).find() || CRASH.matcher(reason).find()) {
      hasCrash = true;
    }
    if (accounts.containsKey(executor)) {
      accounts.get(executor).removedAt = System.nanoTime();
      notifyAll();
    }
  }

  public synchronized void taskStarted(String executor) {
    if (accounts.containsKey(executor)) {
      accounts.get(executor).running++;
    }
  }

  public synchronized void taskEnded(String executor, int stage, long millis) {
    Account account = accounts.get(executor);
    if (account != null) {
      account.running--;
      account.owe(stage, 1);
      account.unreportedMicros += millis * 1000;
    }
  }

  public synchronized void reported(String executor, Message message) {
    Account account = accounts.computeIfAbsent(executor, key -> new Account());
    message.tasksEnded.forEach((stage, count) -> account.owe(stage, -count));
    account.unreportedMicros -= message.table.coverage.get(Counter.TASK_US);
    account.status = message.table.coverage.executors.getOrDefault(executor, account.status);
    notifyAll();
  }

  /** Waits until the tasks from that stage on are reported, and says how far each executor got. */
  public synchronized Coverage await(int firstStage, boolean runningToo, long millis)
      throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (accounts.values().stream().anyMatch(account -> account.isAwaited(firstStage, runningToo))
        && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    Coverage reached = new Coverage();
    accounts.forEach(
        (executor, account) -> {
          Status status = account.owesFrom(firstStage) ? Status.LOST : Status.COMPLETE;
          reached.mark(executor, account.status == Status.SEEN ? Status.SEEN : status);
        });
    return reached;
  }

  /** What is new since the last call, with a verdict on each executor that is gone. */
  public synchronized Coverage takeNews(boolean allAreGone) {
    long now = System.nanoTime();
    for (String executor : new ArrayList<>(accounts.keySet())) {
      Account account = accounts.get(executor);
      if (allAreGone || account.removedAt != null && now - account.removedAt > VERDICT_DELAY) {
        accounts.remove(executor);
        boolean whole =
            account.status == Status.COMPLETE || !account.owesFrom(0) && account.running <= 0;
        if (!whole) {
          news.add(Counter.DROPPED_US, Math.max(0, account.unreportedMicros));
        }
        if (account.status != Status.SEEN) {
          news.mark(executor, whole ? Status.COMPLETE : Status.LOST);
        }
      }
    }
    Coverage taken = news;
    news = new Coverage();
    return taken;
  }
}
