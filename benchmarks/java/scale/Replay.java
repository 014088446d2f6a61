package scale;

import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Draws stacks from a real profile, each as often as it was seen there. */
public final class Replay {
  private final Stack[] stacks;
  private final long[] upTo;
  private final Random random = new Random(1);

  public Replay(String folded) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get(folded));
    stacks = new Stack[lines.size()];
    upTo = new long[lines.size()];
    Interner<String> frames = new Interner<>(Integer.MAX_VALUE);
    for (int index = 0; index < stacks.length; index++) {
      String line = lines.get(index);
      int space = line.lastIndexOf(' ');
      stacks[index] =
          new Stack(
              Arrays.stream(line.substring(0, space).split(";"))
                  .map(frames::intern)
                  .toArray(String[]::new));
      upTo[index] = (index == 0 ? 0 : upTo[index - 1]) + Long.parseLong(line.substring(space + 1));
    }
  }

  public Stack next() {
    int found = Arrays.binarySearch(upTo, 1 + (long) (random.nextDouble() * upTo[upTo.length - 1]));
    return stacks[found < 0 ? -found - 1 : found];
  }
}
