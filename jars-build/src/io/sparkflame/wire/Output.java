package io.sparkflame.wire;

import java.util.zip.Deflater;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.zip.DeflaterOutputStream;

/** Writes the wire's two types: numbers of seven bits a byte, and text. */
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

  byte[] compressed() throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    Deflater fastest = new Deflater(Deflater.BEST_SPEED);
try (OutputStream out = new DeflaterOutputStream(compressed, fastest, 4096)) { bytes.writeTo(out); } finally { fastest.end(); }
    return compressed.toByteArray();
  }
}
