package io.sparkflame.expressions;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The methods of one generated class, as they were made again on the driver. */
public final class CodeMap {
  /** Now and then the sampler takes a frame for its caller. */
  private static final int FITS_PER_MISFIT = 10;

  private static final int MAX_CALLERS = 100;

  private final Map<String, List<MethodCode>> methods = new HashMap<>();
  private final Place[] byLine;

  /** Whether its source is known to be the very one that the tasks ran. */
  private final boolean isCertain;

  /** Several classes of one name may run in a task; their callers tell them apart. */
  private final Map<Integer, Evidence> byCallers = new HashMap<>();

  /** The samples that were caught in a call, by whether this class has that call at that offset. */
  private static final class Evidence {
    long fits;
    long misfits;
    boolean hasExpression;
  }

  public CodeMap(List<MethodCode> all, Place[] byLine, boolean isCertain) {
    this.byLine = byLine;
    this.isCertain = isCertain;
    all.forEach(each -> methods.computeIfAbsent(each.name, key -> new ArrayList<>()).add(each));
  }

  /** Where the frame may have been in this class; empty unless the class is known to have run. */
  public List<Place> places(GeneratedFrame frame) {
    Evidence evidence = byCallers.get(frame.callers);
    boolean hasRun =
        isCertain
            || evidence != null
                && evidence.hasExpression
                && evidence.fits >= FITS_PER_MISFIT * evidence.misfits;
    return hasRun ? lookUp(frame) : Collections.emptyList();
  }

  public void learnFrom(GeneratedFrame frame, long samples) {
    if (isCertain || frame.callee == null || byCallers.size() >= MAX_CALLERS) {
      return;
    }
    Evidence evidence = byCallers.computeIfAbsent(frame.callers, key -> new Evidence());
    List<Place> found = lookUp(frame);
    evidence.fits += found.isEmpty() ? 0 : samples;
    evidence.misfits += found.isEmpty() ? samples : 0;
    evidence.hasExpression |= found.stream().anyMatch(place -> place.term != null);
  }

  private List<Place> lookUp(GeneratedFrame frame) {
    List<Place> found = new ArrayList<>();
    for (MethodCode method : methods.getOrDefault(frame.method, Collections.emptyList())) {
      found.addAll(method.places(frame.offset, frame.callee, byLine));
    }
    return found;
  }
}
