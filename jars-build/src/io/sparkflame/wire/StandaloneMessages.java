package io.sparkflame.wire;

import java.io.IOException;

/** A message whose bytes stand alone, for an RDD to carry and reduce. */
public final class StandaloneMessages {
  private StandaloneMessages() {}

  public static byte[] pack(Message message) throws IOException {
    return new Encoder("").encode(message);
  }

  public static Message unpack(byte[] bytes) throws IOException {
    Message whole = new Message();
    new Decoder().decode(bytes, (sender, message) -> whole.addAll(message));
    return whole;
  }

  public static byte[] merge(byte[] one, byte[] other) throws IOException {
    Outbox both = new Outbox();
    both.add(unpack(one));
    both.add(unpack(other));
    return pack(both.take());
  }
}
