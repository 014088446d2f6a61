package io.sparkflame.workload;

import io.sparkflame.expressions.InterpretedTerms;
import io.sparkflame.sampling.CodeOffsets;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a frame tells of the operator that is running. */
final class FrameRole {
  enum Kind {
    NONE,
    /** A method of a class that whole-stage code generation made. */
    FUSED,
    /** Other generated code, such as a projection, which works for the operator that calls it. */
    HELPER,
    /** An RDD sets up its partition, and may skip operators on the way down. */
    SET_UP,
    SHUFFLE_WRITE,
    SHUFFLE_READ,
    PYTHON_READER,
    PYTHON,
    /** The code of an operator that is not generated. */
    OPERATOR
  }

  private static final String SPARK = "org.apache.spark.";
  static final String FUSED_CLASS = "GeneratedIteratorForCodegenStage";
  private static final Pattern FUSED =
      Pattern.compile("GeneratedIterator(?:ForCodegenStage(\\d{1,9}))?\\$?([^.]*)\\.(.*)");
  private static final Pattern OWN_CLASS =
      Pattern.compile("sql\\.execution\\.(?:\\w+\\.)?([A-Z]\\w+?)(?:Exec|EvaluatorFactory)\\b.*");

  /** The start of a frame after Spark's package, and its kind or its operators' names. */
  private static final Object[][] RULES = {
    {"rdd\\.RDD\\.iterator$", Kind.SET_UP},
    {
      "shuffle\\.ShuffleWriteProcessor|sql\\.execution\\.exchange\\.ShuffleExchange",
      Kind.SHUFFLE_WRITE
    },
    {
      "storage\\.ShuffleBlockFetcher|shuffle\\.BlockStoreShuffleReader|sql\\.execution\\."
          + "(ShuffledRowRDD|UnsafeRowSerializerInstance\\$\\$anon\\$2)",
      Kind.SHUFFLE_READ
    },
    {"api\\.python\\.BasePythonRunner\\$ReaderIterator\\.hasNext$", Kind.PYTHON_READER},
    {"(sql\\.execution|api)\\.python\\.", Kind.PYTHON},
    {
      "sql\\.execution\\.(FileSourceScanExec|RDDScanExec|columnar\\.|datasources\\.(FileScanRDD"
          + "|v2\\.(DataSourceRDD|\\w*Iterator)|jdbc\\.JDBCRDD))",
      ".*Scan.*"
    },
    {"sql\\.execution\\.datasources\\.FileFormatWriter", "WriteFiles"},
    {"sql\\.execution\\.aggregate\\.ObjectAggregationIterator", "ObjectHashAggregate"},
    {"sql\\.execution\\.aggregate\\.SortBasedAggregationIterator", "SortAggregate"},
    {"sql\\.execution\\.aggregate\\.TungstenAggregationIterator", "HashAggregate"},
  };

  private static final Pattern[] STARTS =
      Arrays.stream(RULES).map(rule -> Pattern.compile((String) rule[0])).toArray(Pattern[]::new);

  Kind kind = Kind.NONE;

  /** Of generated code: the frame without its package. */
  String brief;

  int codegen;
  String innerClass;
  String method;

  /** Of an operator's own code: the names that the operator may have. */
  Pattern names;

  /** The class of the expression that it computes; null if it computes none. */
  final String interpreted;

  FrameRole(String frame) {
    interpreted = InterpretedTerms.classAt(frame);
    if (frame.startsWith(CodeOffsets.GENERATED)) {
      readGenerated(frame.substring(CodeOffsets.GENERATED.length()));
    } else if (frame.startsWith(SPARK)) {
      readSpark(frame.substring(SPARK.length()));
    }
  }

  /** The number that a generated class has in its plan; negative if its name has none. */
  static int codegenOf(String className) {
    return className.startsWith(FUSED_CLASS)
        ? Integer.parseInt(className.substring(FUSED_CLASS.length()))
        : -1;
  }

  private void readGenerated(String rest) {
    brief = rest;
    Matcher fused = FUSED.matcher(rest);
    kind = fused.matches() ? Kind.FUSED : Kind.HELPER;
    if (kind == Kind.FUSED) {
      codegen = fused.group(1) == null ? -1 : Integer.parseInt(fused.group(1));
      innerClass = fused.group(2);
      method = fused.group(3);
    }
  }

  private void readSpark(String rest) {
    Matcher own = OWN_CLASS.matcher(rest);
    Object meaning = own.matches() ? own.group(1) : Kind.NONE;
    for (int rule = RULES.length - 1; rule >= 0; rule--) {
      meaning = STARTS[rule].matcher(rest).lookingAt() ? RULES[rule][1] : meaning;
    }
    kind = meaning instanceof Kind ? (Kind) meaning : Kind.OPERATOR;
    names = kind == Kind.OPERATOR ? Pattern.compile((String) meaning) : null;
  }
}
