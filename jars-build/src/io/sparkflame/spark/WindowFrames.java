package io.sparkflame.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.OffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;

/** Spark goes through a window's rows with one class for each kind of bounds. */
final class WindowFrames {
  private WindowFrames() {}

  /** The simple names of the classes that may compute it. */
  static List<String> classesOf(WindowExpression window) {
    SpecifiedWindowFrame frame = (SpecifiedWindowFrame) window.windowSpec().frameSpecification();
    boolean fromStart = frame.lower().nodeName().startsWith("UnboundedPreceding");
    boolean toEnd = frame.upper().nodeName().startsWith("UnboundedFollowing");
    String bounds =
        fromStart ? toEnd ? "Unbounded" : "UnboundedPreceding" : toEnd ? "UnboundedFollowing" : "";
    List<String> kinds = new ArrayList<>();
    if (bounds.isEmpty()) {
      kinds.add("Sliding");
      kinds.add("SegmentTree");
    } else {
      kinds.add(bounds);
    }
    if (window.windowFunction() instanceof OffsetWindowFunction) {
      if (window.windowFunction().nodeName().matches("Lag|Lead")) {
        kinds.clear();
      }
      kinds.add("FrameLessOffset");
      kinds.add(bounds + "Offset");
    }
    kinds.replaceAll(kind -> kind + "WindowFunctionFrame");
    return kinds;
  }
}
