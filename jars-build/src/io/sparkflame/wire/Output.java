package io.sparkflame.wire;

import io.sparkflame.model.Index;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/** Writes the wire's types: numbers of seven bits a byte, text and fingerprints. */
final class Output {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  void number(long value) {
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      bytes.write((int) (rest & 0x7f | 0x80));
      rest >>>= 7;
    }
    bytes.write((int) rest);
  }

  void text(String value) {
    if (value == null) {
      number(0);
    } else {
      byte[] encoded = value.getBytes(StandardCharsets.UTF_8);
      number(encoded.length + 1L);
      bytes.write(encoded, 0, encoded.length);
    }
  }

  /** A number, followed by the text where the number is a new one. */
  void text(String value, Index<String> known) {
    boolean isNew = !known.contains(value);
    number(known.of(value));
    if (isNew) {
      text(value);
    }
  }

  void fingerprint(long value) {
    bytes.write(ByteBuffer.allocate(8).putLong(value).array(), 0, 8);
  }

  byte[] compressed() throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    Deflater fastest = new Deflater(Deflater.BEST_SPEED);
    try (OutputStream out = new DeflaterOutputStream(compressed, fastest, 4096)) {
      bytes.writeTo(out);
    } finally {
      fastest.end();
    }
    return compressed.toByteArray();
  }
}
