package io.sparkflame.python;

import io.sparkflame.accounting.WorkerReport;
import io.sparkflame.model.Interner;
import io.sparkflame.model.Stack;
import io.sparkflame.sampling.Sample;
import java.util.Arrays;

/** Reads the lines that worker/channel.py writes. */
final class ReportLine {
  private final String thread;
  private final Interner<String> frames = new Interner<>(20_000);
  private final Interner<Stack> stacks = new Interner<>(10_000);

  /** The thread is the label that the samples get. */
  ReportLine(String thread) {
    this.thread = thread;
  }

  static long nanoTimeOf(long epochMicros) {
    return epochMicros * 1000 + System.nanoTime() - System.currentTimeMillis() * 1_000_000;
  }

  WorkerReport parse(String line) {
    String[] fields = line.split("\t");
    if (line.startsWith("!")) {
      return RawSamples.parse(fields[0].substring(1), thread);
    }
    String[] head = fields[0].split(" ");
    WorkerReport report =
        new WorkerReport(
            head[0],
            Integer.parseInt(head[1]),
            Long.parseLong(head[2]),
            nanoTimeOf(Long.parseLong(head[3])),
            nanoTimeOf(Long.parseLong(head[4])));
    report.costMicros = Math.max(0, Long.parseLong(head[5]));
    report.stacksCut = Long.parseLong(head[6]);
    report.approximate = head[7].equals("1");
    report.last = head[8].equals("1");
    report.size = Long.parseLong(head[10]);
    report.peak = Long.parseLong(head[11]);
    report.note = fields[fields.length - 2];
    for (int index = 1 + Integer.parseInt(head[9]); index < fields.length - 2; index++) {
      report.samples.add(sampleOf(fields[index].split(" "), fields));
    }
    return report;
  }

  private Sample sampleOf(String[] words, String[] fields) {
    String[] names = new String[words.length - 8];
    Arrays.setAll(names, depth -> frames.intern(fields[1 + Integer.parseInt(words[8 + depth])]));
    Sample sample = new Sample(thread, frames.intern(words[0]), stacks.intern(new Stack(names)));
    sample.line = Math.max(0, Integer.parseInt(words[1]));
    sample.count = Long.parseLong(words[2]);
    sample.wall = Math.max(0, Long.parseLong(words[3])) * 1000.0;
    sample.cpu = Math.max(0, Long.parseLong(words[4])) * 1000.0;
    sample.memory = Math.max(0, Long.parseLong(words[5]));
    sample.source = textOrNull(fields[1 + Integer.parseInt(words[6])]);
    sample.code = textOrNull(fields[1 + Integer.parseInt(words[7])]);
    return sample;
  }

  private String textOrNull(String text) {
    return text.isEmpty() ? null : frames.intern(text);
  }
}
