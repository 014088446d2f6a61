package io.sparkflame.ui;

import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.model.Metric;
import io.sparkflame.model.Row;
import io.sparkflame.model.Window;
import io.sparkflame.store.Segment;
import io.sparkflame.util.SharedRules;
import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A request's parameters: the metric, and the label and time filters of the command line. */
final class RequestFilter {
  /** The message names the parameter. */
  static final class BadParameter extends Exception {
    private static final long serialVersionUID = 1;

    BadParameter(String name, String expectation) {
      super("bad parameter " + name + ": " + expectation);
    }
  }

  /** Proxies and authentication filters add these. */
  private static final List<String> FOREIGN = SharedRules.words("foreign_parameters");

  private static final List<String> ROLES = Arrays.asList("executor", "driver", "jvm");

  private static final int WINDOWS_IN_FLIGHT = SharedRules.number("windows_in_flight");

  Metric metric;

  /** The parameters that it was made from, without those of others. */
  String text = "";

  private final Map<Label, List<String>> wanted = new EnumMap<>(Label.class);
  private long since = Long.MIN_VALUE;
  private long until = Long.MAX_VALUE;
  private int last = Integer.MAX_VALUE;

  /** Takes the raw query string, since Spark's filter strips quotes from parsed parameters. */
  RequestFilter(String raw, Set<Metric> metrics) throws BadParameter, UnsupportedEncodingException {
    metric = metrics.iterator().next();
    for (String pair : raw == null ? new String[0] : raw.split("&")) {
      String[] parts = pair.split("=", 2);
      try {
        if (!pair.isEmpty() && !FOREIGN.contains(parts[0])) {
          read(parts[0], parts.length < 2 ? "" : URLDecoder.decode(parts[1], "UTF-8"), metrics);
          text += pair + "&";
        }
      } catch (IllegalArgumentException undecodable) {
        throw new BadParameter(parts[0], "expected URL encoding");
      }
    }
  }

  private void read(String name, String value, Set<Metric> metrics) throws BadParameter {
    if (name.equals("metric")) {
      List<String> keys = metrics.stream().map(each -> each.key).collect(Collectors.toList());
      require(keys.contains(value), name, "one of " + keys);
      metric = Metric.named(value);
    } else if (name.equals("last")) {
      require(value.matches("[1-9]\\d{0,8}"), name, "a whole number above zero");
      last = Integer.parseInt(value);
    } else if (name.equals("since")) {
      since = moment(name, value);
    } else if (name.equals("until")) {
      until = moment(name, value);
    } else {
      readLabel(name, value);
    }
  }

  private void readLabel(String name, String value) throws BadParameter {
    Label label =
        Arrays.stream(Label.values())
            .filter(each -> each.key.equals(name))
            .findFirst()
            .orElseThrow(
                () -> new BadParameter(name, "expected metric, last, since, until or a label"));
    for (String choice : isText(label) ? new String[] {value} : value.split(",", -1)) {
      require(!choice.isEmpty(), name, "a value");
      require(!label.numeric || choice.matches("\\d+"), name, "whole numbers");
      require(label != Label.ROLE || ROLES.contains(choice), name, "one of " + ROLES);
      wanted.computeIfAbsent(label, key -> new ArrayList<>()).add(choice);
    }
  }

  private static boolean isText(Label label) {
    return label == Label.THREAD || label == Label.DESCRIPTION;
  }

  private static void require(boolean holds, String name, String expectation) throws BadParameter {
    if (!holds) {
      throw new BadParameter(name, "expected " + expectation);
    }
  }

  private static long moment(String name, String value) throws BadParameter {
    try {
      return value.matches("\\d{1,12}(\\.\\d+)?")
          ? (long) (Double.parseDouble(value) * 1000)
          : OffsetDateTime.parse(value.replace(' ', '+')).toInstant().toEpochMilli();
    } catch (DateTimeParseException | ArithmeticException bad) {
      throw new BadParameter(name, "expected seconds since the epoch, or ISO 8601 with an offset");
    }
  }

  /** The metric, then the roles if any are named, with commas between them. */
  String view() {
    return metric.key + (namesRole() ? "," + String.join(",", wanted.get(Label.ROLE)) : "");
  }

  boolean namesRole() {
    return wanted.containsKey(Label.ROLE);
  }

  /** The windows in the range, oldest first: the last so many, and at most that many. */
  TreeSet<Window> windows(List<Segment> segments, int atMost) {
    return windows(segments, atMost, 0);
  }

  /** The driver's own samples run ahead of the tasks', so its newest windows do not count. */
  TreeSet<Window> windowsWithTasks(List<Segment> segments) {
    return windows(segments, Integer.MAX_VALUE, namesRole() ? 0 : WINDOWS_IN_FLIGHT);
  }

  private TreeSet<Window> windows(List<Segment> segments, int atMost, int mostAhead) {
    long tasksStart = Long.MIN_VALUE;
    TreeSet<Window> windows = new TreeSet<>();
    for (Segment segment : segments) {
      for (Row row : segment.rows) {
        if (row.window.end > since && row.window.start < until) {
          windows.add(row.window);
          tasksStart = row.labels.isDriver() ? tasksStart : Math.max(tasksStart, row.window.start);
        }
      }
    }
    long reached = tasksStart;
    long ahead = windows.stream().filter(each -> each.start > reached).limit(mostAhead).count();
    while (windows.size() - ahead > Math.min(last, atMost)) {
      windows.pollFirst();
    }
    return windows;
  }

  Predicate<Row> rowsOf(Set<Window> windows) {
    Map<Labels, Boolean> verdicts = new HashMap<>();
    return row ->
        windows.contains(row.window) && verdicts.computeIfAbsent(row.labels, this::matches);
  }

  private boolean matches(Labels labels) {
    return wanted.entrySet().stream()
        .allMatch(entry -> matches(entry.getKey(), labels.get(entry.getKey()), entry.getValue()));
  }

  private static boolean matches(Label label, String value, List<String> choices) {
    if (value == null) {
      return false;
    }
    if (label == Label.TAGS) {
      return !Collections.disjoint(choices, Arrays.asList(value.split(",")));
    }
    return isText(label) ? choices.stream().anyMatch(value::contains) : choices.contains(value);
  }
}
