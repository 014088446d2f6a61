package io.sparkflame.workload;

import io.sparkflame.sources.Lineage;

/** Finds the step of a script that an operator comes from. */
final class OperatorSources {
  /** Operators' names, and the DataFrame methods that make them. */
  private static final String[][] MAKERS = {
    {"Filter", "filterRows where"},
    {"Project", "select selectExpr withColumn withColumns"},
    {"\\w*Aggregate", "agg distinct dropDuplicates pivot"},
    {"\\w*Join|CartesianProduct", "join crossJoin"},
    {"Sort|TakeOrderedAndProject", "sort orderBy sortWithinPartitions"},
    {"Window\\w*", "over"},
    {"Generate", "explode explode_outer posexplode posexplode_outer inline json_tuple"},
    {"Range", "range"},
    {"Coalesce", "coalesceRows"},
    {"(Batch|File)?Scan (?!ExistingRDD|In-memory).*", "load table parquet orc csv json text jdbc"},
    {"MapIn\\w+", "mapInPandas mapInArrow pythonMapInArrow"},
    {"FlatMap\\w*GroupsIn\\w+", "flatMapGroupsInPandas flatMapCoGroupsInPandas"},
  };

  private OperatorSources() {}

  /** Null unless one line alone can have made it. */
  static String of(Operator operator, Lineage lineage) {
    if (lineage.length() == 0 || isSparksOwnSort(operator)) {
      return null;
    }
    if (operator.name.equals("Exchange")) {
      return operator.detail.contains("REPARTITION_BY")
          ? lineage.ofCall("repartition", "repartitionByRange", "sql")
          : null;
    }
    for (String[] maker : MAKERS) {
      if (operator.name.matches(maker[0])) {
        // SQL text can make any operator.
        return lineage.ofCall((maker[1] + " sql").split(" "));
      }
    }
    return null;
  }

  private static boolean isSparksOwnSort(Operator operator) {
    return operator.name.equals("Sort")
        && operator.parent != null
        && operator.parent.name.matches("SortMergeJoin|SortAggregate|Window\\w*|\\w*GroupsIn\\w+");
  }
}
