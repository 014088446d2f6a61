package io.sparkflame.engines.perf;

import io.sparkflame.sampling.EngineEvent;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;

/** Matches the kernel's thread ids to Java's, which only a thread dump tells. */
final class JavaThreads {
  private static final Pattern HEADER =
      Pattern.compile("^\"(.*)\" (?:#(\\d+) )?.* nid=(0x\\p{XDigit}+|\\d+)", Pattern.MULTILINE);

  private final Map<Long, Long> ids = new HashMap<>();
  private final Map<Long, String> names = new HashMap<>();
  private final Set<Long> askedFor = new HashSet<>();

  /** Takes a dump if any of these threads is new. */
  void learn(Set<Long> kernelIds) throws JMException {
    if (askedFor.containsAll(kernelIds)) {
      return;
    }
    Stream.of(ids.keySet(), names.keySet(), askedFor).forEach(old -> old.retainAll(kernelIds));
    askedFor.addAll(kernelIds);
    for (Matcher header = HEADER.matcher(Diagnostics.run("threadPrint", true)); header.find(); ) {
      long kernelId = Long.decode(header.group(3));
      askedFor.add(kernelId);
      names.put(kernelId, header.group(1));
      if (header.group(2) != null) {
        ids.put(kernelId, Long.valueOf(header.group(2)));
      }
    }
  }

  long idOf(long kernelId) {
    return ids.getOrDefault(kernelId, EngineEvent.NO_JAVA_THREAD);
  }

  String nameOf(long kernelId, String cutName) {
    return names.getOrDefault(kernelId, cutName);
  }
}
