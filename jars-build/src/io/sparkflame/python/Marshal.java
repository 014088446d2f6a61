package io.sparkflame.python;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the part of Python's marshal format, version 3, that worker/watcher.py writes. */
final class Marshal {
  private static final int IS_REFERRED_TO = 0x80;
  private static final int BITS_PER_DIGIT = 15;
  private static final int MAX_NESTING = 16;
  private static final Object END_OF_DICT = new Object();

  private final ByteBuffer in;
  private final List<Object> references = new ArrayList<>();

  private Marshal(byte[] bytes) {
    in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Gives null, Boolean, Long, Double, String, List or Map. */
  static Object read(byte[] bytes) {
    return new Marshal(bytes).next(0);
  }

  private Object next(int nesting) {
    if (nesting > MAX_NESTING) {
      throw new IllegalArgumentException("marshal data is nested too deeply");
    }
    int code = in.get() & 0xff;
    int reference = references.size();
    boolean isReferredTo = (code & IS_REFERRED_TO) != 0;
    if (isReferredTo) {
      references.add(null);
    }
    Object value = valueOf((char) (code & ~IS_REFERRED_TO), nesting + 1);
    if (isReferredTo) {
      references.set(reference, value);
    }
    return value;
  }

  private Object valueOf(char type, int nesting) {
    switch (type) {
      case 'N':
        return null;
      case '0':
        return END_OF_DICT;
      case 'T':
      case 'F':
        return type == 'T';
      case 'i':
        return (long) in.getInt();
      case 'l':
        return longInteger();
      case 'g':
        return in.getDouble();
      case 'u':
      case 't':
        byte[] text = new byte[size()];
        in.get(text);
        return new String(text, StandardCharsets.UTF_8);
      case 'r':
        return references.get(in.getInt());
      case '(':
      case '[':
        List<Object> items = new ArrayList<>();
        for (int left = size(); left > 0; left--) {
          items.add(next(nesting));
        }
        return items;
      case '{':
        Map<Object, Object> map = new LinkedHashMap<>();
        for (Object key; (key = next(nesting)) != END_OF_DICT; ) {
          // A key that is a list of shared lists could take forever to hash.
          map.put((Long) key, next(nesting));
        }
        return map;
      default:
        throw new IllegalArgumentException("unknown marshal type " + type);
    }
  }

  private int size() {
    int size = in.getInt();
    if (size < 0 || size > in.remaining()) {
      throw new IllegalArgumentException("marshal data is cut");
    }
    return size;
  }

  private long longInteger() {
    int digits = in.getInt();
    long value = 0;
    for (int digit = 0; digit < Math.abs(digits); digit++) {
      value |= (long) in.getShort() << BITS_PER_DIGIT * digit;
    }
    return digits < 0 ? -value : value;
  }
}
