package io.sparkflame.wire;

import io.sparkflame.model.Index;
import io.sparkflame.model.Stack;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Stacks spelt out, in a block of their own, which a driver that knows them all never inflates. */
final class Definitions {
  private static final int MAX_DEPTH = 64 * Stack.MAX_DEPTH;

  private Definitions() {}

  static byte[] write(TreeSet<Stack> stacks) throws IOException {
    Output out = new Output();
    Index<String> frames = new Index<>();
    out.number(stacks.size());
    Stack previous = new Stack();
    for (Stack stack : stacks) {
      int shared = stack.sharedDepth(previous);
      out.fingerprint(stack.fingerprint());
      out.number(shared);
      out.number(stack.depth());
      for (int depth = shared; depth < stack.depth(); depth++) {
        out.text(stack.frame(depth), frames);
      }
      previous = stack;
    }
    return out.compressed();
  }

  /** Passes on each stack's fingerprint and frames. */
  static void read(byte[] block, BiConsumer<Long, String[]> receiver) throws IOException {
    Input in = new Input(block);
    List<String> texts = new ArrayList<>();
    String[] previous = {};
    for (int left = in.count(); left > 0; left--) {
      long fingerprint = in.fingerprint();
      int shared = in.count();
      int size = in.count();
      if (size > MAX_DEPTH) {
        throw new IOException("a stack in a message is deeper than any that an executor sends");
      }
      String[] frames = new String[size];
      System.arraycopy(previous, 0, frames, 0, shared);
      for (int depth = shared; depth < frames.length; depth++) {
        frames[depth] = in.text(texts);
      }
      receiver.accept(fingerprint, frames);
      previous = frames;
    }
  }
}
