package io.sparkflame.history;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.LimitInputStream;

/** Reads JSON objects that anybody may have written, within a number of bytes of heap. */
final class BoundedJson {
  /** The content is at fault, and not the storage. */
  static final class Damaged extends IOException {
    private static final long serialVersionUID = 1;
  }

  private static final int NUMBER_BYTES = 24;
  private static final int OBJECT_BYTES = 80;

  private final InputStream bytes;
  private final JsonParser parser;
  private long room;

  BoundedJson(InputStream bytes, long room) throws IOException {
    this.bytes = bytes;
    parser =
        new JsonFactory()
            .disable(JsonParser.Feature.AUTO_CLOSE_SOURCE)
            .createParser(new LimitInputStream(bytes, room / 2));
    this.room = room;
  }

  /** Null at the end. */
  Map<?, ?> next() throws IOException {
    try {
      if (parser.nextToken() != null) {
        return (Map<?, ?>) value();
      }
      // The limit looks like an end.
      take(bytes.read() < 0 ? 0 : Long.MAX_VALUE);
      return null;
    } catch (JsonProcessingException | StackOverflowError malformed) {
      throw new Damaged();
    }
  }

  /** Counts memory that is made from what was read. */
  void take(long bytes) throws Damaged {
    room -= bytes;
    if (room < 0) {
      throw new Damaged();
    }
  }

  private Object value() throws IOException {
    JsonToken token = parser.currentToken();
    take(token.isStructStart() ? OBJECT_BYTES : NUMBER_BYTES);
    switch (token) {
      case START_OBJECT:
        Map<String, Object> object = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String key = text();
          parser.nextToken();
          object.put(key, value());
        }
        return object;
      case START_ARRAY:
        List<Object> array = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(value());
        }
        return array;
      case VALUE_STRING:
        return text();
      case VALUE_NULL:
        return null;
      default:
        return token.isBoolean() ? (Object) parser.getBooleanValue() : parser.getNumberValue();
    }
  }

  private String text() throws IOException {
    take(OBJECT_BYTES + 2L * parser.getTextLength());
    return parser.getText();
  }
}
