package io.sparkflame.workload;

import io.sparkflame.spark.PlanNode;
import io.sparkflame.util.Json;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node of a physical plan. */
final class Operator {
  private static final Pattern PYTHON = Pattern.compile("\\w*(Python|InPandas|InArrow)\\w*");
  private static final Pattern NAME_AT_END = Pattern.compile("[^\\s,(\\[]+$");
  private static final int MAX_LABEL = 100;

  /** Spark starts generated names with these, and otherwise with the name in lower case. */
  private static final Map<String, Object> PREFIXES =
      Json.object(
          "HashAggregate",
          "hashAgg",
          "SortAggregate",
          "sortAgg",
          "BroadcastHashJoin",
          "bhj",
          "ShuffledHashJoin",
          "shj",
          "SortMergeJoin",
          "smj",
          "BroadcastNestedLoopJoin",
          "bnlj",
          "InMemoryTableScan",
          "memoryScan");

  /** Spark's name for it, without options such as skew=true. */
  final String name;

  /** Its name in frames. */
  final String label;

  String detail;
  final Operator parent;
  final int depth;
  final List<Operator> children = new ArrayList<>(1);

  /** The number of its generated class; zero if it has none. */
  final int codegen;

  /** The part of the plan that it runs in; for an exchange, the part that reads it. */
  final PlanFragment fragment;

  boolean callsPythonByRow;

  /** The stored names of its SQL metrics, by their accumulators' ids. */
  final Map<Long, String> metrics = new HashMap<>(2);

  /** Of a scan of files; otherwise null. */
  String path;

  /** The line of the script that made it; null if that is unknown. */
  String source;

  /** Only in a plan that was read from the job's own objects: its node. */
  PlanNode live;

  /** Likewise the node of its generated class, if it is the topmost operator there. */
  PlanNode wholeStage;

  private final boolean isPython;

  Operator(String nodeName, String detail, Operator parent, int codegen, PlanFragment fragment) {
    int options = nodeName.indexOf('(');
    name = (options < 0 ? nodeName : nodeName.substring(0, options)).trim();
    isPython = PYTHON.matcher(name).matches();
    this.detail = detail;
    this.parent = parent;
    this.codegen = codegen;
    this.fragment = fragment;
    depth = parent == null ? 0 : parent.depth + 1;
    String functions = isPython() ? String.join(", ", pythonFunctions(detail)) : "";
    String[] words = name.split(" ");
    String brief = words[0].equals("Scan") && words.length > 1 ? "Scan " + words[1] : words[0];
    String full = functions.isEmpty() ? brief : brief + ": " + functions;
    label = full.substring(0, Math.min(MAX_LABEL, full.length()));
  }

  /** Whether its rows come from an RDD, which another query's plan may compute. */
  boolean readsRdd() {
    return name.startsWith("Scan ExistingRDD");
  }

  /** A nested plan numbers its classes from 1 again, so the number alone does not tell. */
  boolean sharesClassWith(Operator other) {
    return codegen == other.codegen && fragment == other.fragment;
  }

  boolean isPython() {
    return isPython;
  }

  /** Whether it takes all its input before it gives a row, which ends a generated loop. */
  boolean blocks() {
    return name.equals("Sort") || name.equals("HashAggregate") || name.equals("SortAggregate");
  }

  boolean hasPrefix(String prefix) {
    return name.startsWith("Scan ")
        ? Arrays.asList("scan", "rdd", "orr").contains(prefix)
        : prefix.equals(PREFIXES.getOrDefault(name, name.toLowerCase(Locale.ROOT)));
  }

  /** A plan prints the call of a Python function, and no other, as name(arguments)#id. */
  private static Set<String> pythonFunctions(String detail) {
    Set<String> names = new LinkedHashSet<>();
    Deque<Integer> opened = new ArrayDeque<>();
    for (int index = 0; index < detail.length(); index++) {
      if (detail.charAt(index) == '(') {
        opened.push(index);
      } else if (detail.charAt(index) == ')' && !opened.isEmpty()) {
        int start = opened.pop();
        if (detail.startsWith("#", index + 1)) {
          Matcher name = NAME_AT_END.matcher(detail).region(Math.max(0, start - MAX_LABEL), start);
          if (name.find()) {
            names.add(name.group());
          }
        }
      }
    }
    return names;
  }
}
