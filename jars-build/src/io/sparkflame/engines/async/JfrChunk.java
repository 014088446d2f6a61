package io.sparkflame.engines.async;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One chunk of a JFR file, decoded by the description of its types that it holds itself. */
final class JfrChunk {
  static final int HEADER_BYTES = 68;
  static final int SIZE_AT = 8;

  private static final int METADATA_AT = 24;
  private static final int CONSTANTS = 1;
  private static final int MAX_NESTING = 12;

  /** A type, and the places of its constants. */
  private static final class Type {
    String name;
    final List<Member> members = new ArrayList<>();
    final Map<Long, Integer> constants = new HashMap<>();
  }

  private static final class Member {
    String name;
    Type type;
    boolean isArray;
    boolean isConstant;
  }

  /** A decoded event or constant. A field that refers to a constant holds its key. */
  final class Value {
    private final Type type;
    private final Object[] fields;

    private Value(Type type) {
      this.type = type;
      fields = new Object[type.members.size()];
    }

    String typeName() {
      return type.name;
    }

    private int indexOf(String name) {
      for (int index = 0; index < fields.length; index++) {
        if (type.members.get(index).name.equals(name)) {
          return index;
        }
      }
      throw new IllegalStateException(type.name + " has no " + name);
    }

    long number(String name) {
      return (Long) fields[indexOf(name)];
    }

    String text(String name) {
      Object text = fields[indexOf(name)];
      return text instanceof String ? (String) text : "";
    }

    Object[] array(String name) {
      return (Object[]) fields[indexOf(name)];
    }

    /** The constant that the field refers to; null if the chunk lacks it. */
    Value follow(String name) {
      Type target = type.members.get(indexOf(name)).type;
      Integer place = target.constants.get(number(name));
      if (place == null) {
        return null;
      }
      position = place;
      return (Value) read(target, 0);
    }
  }

  private final byte[] bytes;
  private final Map<Long, Type> types = new HashMap<>();
  private int position;

  JfrChunk(byte[] bytes) {
    this.bytes = bytes;
    position = (int) ByteBuffer.wrap(bytes).getLong(METADATA_AT);
    readMetadata();
    eachEvent(
        kind -> {
          if (kind == CONSTANTS) {
            findConstants();
          }
        });
  }

  void events(Set<String> names, Consumer<Value> receiver) {
    eachEvent(
        kind -> {
          Type type = kind > CONSTANTS ? types.get(kind) : null;
          if (type != null && names.contains(type.name)) {
            receiver.accept((Value) read(type, 0));
          }
        });
  }

  private void eachEvent(java.util.function.LongConsumer atFields) {
    for (int start = HEADER_BYTES; start < bytes.length; ) {
      position = start;
      long size = number();
      if (size < 2 || size > bytes.length - start) {
        throw new IllegalStateException("a JFR event has a wrong size");
      }
      atFields.accept(number());
      start += (int) size;
    }
  }

  private long number() {
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      byte next = bytes[position++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    return value | (bytes[position++] & 0xffL) << 56;
  }

  /** Of a text or an array. Damage must not fill the job's heap. */
  private int length() {
    long length = number();
    if (length < 0 || length > bytes.length - position) {
      throw new IllegalStateException("a length in a JFR chunk is longer than the chunk");
    }
    return (int) length;
  }

  private static int deeper(int nesting) {
    if (nesting >= MAX_NESTING) {
      throw new IllegalStateException("a JFR chunk is nested too deeply");
    }
    return nesting + 1;
  }

  /** async-profiler writes null, empty and UTF-8 strings only. */
  private String string() {
    if (number() < 3) {
      return "";
    }
    int length = length();
    position += length;
    return new String(bytes, position - length, length, StandardCharsets.UTF_8);
  }

  private Object read(Type type, int nesting) {
    if (type.members.isEmpty()) {
      return type.name.equals("java.lang.String") ? string() : (Object) number();
    }
    Value value = new Value(type);
    for (int index = 0; index < value.fields.length; index++) {
      Member member = type.members.get(index);
      Object[] items = new Object[member.isArray ? length() : 1];
      for (int item = 0; item < items.length; item++) {
        items[item] = member.isConstant ? (Object) number() : read(member.type, deeper(nesting));
      }
      value.fields[index] = member.isArray ? items : items[0];
    }
    return value;
  }

  /** Most constants are never needed, so none is decoded until it is. */
  private void skip(Type type, int nesting) {
    if (type.members.isEmpty() && (number() == 3 & type.name.equals("java.lang.String"))) {
      int length = length();
      position += length;
    }
    for (Member member : type.members) {
      for (long left = member.isArray ? number() : 1; left > 0; left--) {
        if (member.isConstant) {
          number();
        } else {
          skip(member.type, deeper(nesting));
        }
      }
    }
  }

  private void findConstants() {
    skipNumbers(4);
    for (long pools = number(); pools > 0; pools--) {
      Type type = types.get(number());
      for (long left = number(); left > 0; left--) {
        long key = number();
        type.constants.put(key, position);
        skip(type, 0);
      }
    }
  }

  private void skipNumbers(int count) {
    for (int left = count; left > 0; left--) {
      number();
    }
  }

  private void readMetadata() {
    skipNumbers(5);
    String[] strings = new String[length()];
    Arrays.setAll(strings, index -> string());
    readElement(strings, null, 0);
  }

  private void readElement(String[] strings, Type owner, int nesting) {
    String element = strings[(int) number()];
    Map<String, String> attributes = new HashMap<>();
    for (long left = number(); left > 0; left--) {
      attributes.put(strings[(int) number()], strings[(int) number()]);
    }
    Type type = element.equals("class") ? typeOf(attributes.get("id")) : null;
    if (type != null) {
      type.name = attributes.get("name");
    } else if (element.equals("field")) {
      Member member = new Member();
      member.name = attributes.get("name");
      member.type = typeOf(attributes.get("class"));
      member.isArray = "1".equals(attributes.get("dimension"));
      member.isConstant = "true".equals(attributes.get("constantPool"));
      owner.members.add(member);
    }
    for (long left = number(); left > 0; left--) {
      readElement(strings, type, deeper(nesting));
    }
  }

  private Type typeOf(String id) {
    return types.computeIfAbsent(Long.valueOf(id), key -> new Type());
  }
}
