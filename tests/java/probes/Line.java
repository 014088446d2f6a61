package probes;

import io.sparkflame.model.Table;
import io.sparkflame.util.Log;
import io.sparkflame.wire.Decoder;
import io.sparkflame.wire.Message;
import io.sparkflame.wire.Sender;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A real sender and a real decoder, joined by a line that a test can hold up or break. */
public final class Line {
  public final Table received = new Table();
  private volatile Decoder decoder = new Decoder();
  public final List<Integer> sizes = new CopyOnWriteArrayList<>();
  public final Semaphore asked = new Semaphore(0);
  public final Semaphore mayAnswer = new Semaphore(0);
  public final Sender sender = new Sender("1", 1000, this::ask, Log.silent());

  private final AtomicInteger answersToLose = new AtomicInteger();

  public void loseAnswers(int count) {
    answersToLose.set(count);
  }

  public void forgetStacks() {
    decoder = new Decoder();
  }

  public void send(Table table) {
    Message message = new Message();
    message.table.addAll(table);
    sender.send(message);
  }

  private Message.Reply ask(byte[] bytes) throws IOException, InterruptedException {
    sizes.add(bytes.length);
    Message.Reply reply = decoder.decode(bytes, (from, message) -> received.addAll(message.table));
    asked.release();
    mayAnswer.acquire();
    if (answersToLose.getAndDecrement() > 0) {
      throw new IOException("timed out after it was delivered");
    }
    return reply;
  }
}
