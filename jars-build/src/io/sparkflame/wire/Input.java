package io.sparkflame.wire;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.InflaterInputStream;

/** Reads what {@link Output} wrote. */
final class Input {
  private static final int MAX_BYTES = 64 << 20;

  private final byte[] bytes;
  private int position;

  Input(byte[] compressed) throws IOException {
    ByteArrayOutputStream plain = new ByteArrayOutputStream(compressed.length * 3);
    try (InputStream inflater = new InflaterInputStream(new ByteArrayInputStream(compressed))) {
      byte[] buffer = new byte[8192];
      for (int count; (count = inflater.read(buffer)) > 0; ) {
        plain.write(buffer, 0, count);
        if (plain.size() > MAX_BYTES) {
          throw new IOException("a message is larger than any that an executor sends");
        }
      }
    }
    bytes = plain.toByteArray();
  }

  long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  int count() {
    return Math.toIntExact(number());
  }

  /** Of an array. Damage must not fill the driver's heap. */
  int length() {
    int length = count();
    if (length > bytes.length - position) {
      throw new IllegalArgumentException("a length in a message is longer than the message");
    }
    return length;
  }

  long fingerprint() {
    position += 8;
    return ByteBuffer.wrap(bytes).getLong(position - 8);
  }

  String text(List<String> known) {
    int number = count();
    if (number == known.size()) {
      known.add(text());
    }
    return known.get(number);
  }

  String text() {
    int length = count() - 1;
    if (length < 0) {
      return null;
    }
    position += length;
    return new String(bytes, position - length, length, StandardCharsets.UTF_8);
  }
}
