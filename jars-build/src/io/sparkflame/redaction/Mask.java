package io.sparkflame.redaction;

import io.sparkflame.util.UrlPasswords;
import java.util.BitSet;

/** A text, and which of its characters are to be hidden. */
final class Mask {
  final String text;
  private final BitSet hidden = new BitSet();

  Mask(String text) {
    this.text = text;
  }

  void hide(int from, int to) {
    hidden.set(from, to);
  }

  boolean isHidden(int index) {
    return hidden.get(index);
  }

  /** The text, with one marker for each run of hidden characters. */
  String apply() {
    StringBuilder safe = new StringBuilder();
    int copied = 0;
    for (int from; (from = hidden.nextSetBit(copied)) >= 0; copied = hidden.nextClearBit(from)) {
      safe.append(text, copied, from).append(UrlPasswords.REDACTED);
    }
    return safe.append(text, copied, text.length()).toString();
  }
}
