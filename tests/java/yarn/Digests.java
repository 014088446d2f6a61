package yarn;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** A MapReduce job with one map task for each line of its input. */
public final class Digests {
  private Digests() {}

  /** Spends five seconds on a line. */
  public static final class Digest extends Mapper<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      long sum = line.hashCode();
      for (long until = System.nanoTime() + 5_000_000_000L; System.nanoTime() < until; ) {
        sum = Long.rotateLeft(sum * 31, 7);
      }
      context.write(offset, sum == 0 ? new Text() : line);
    }
  }

  public static void main(String[] arguments) throws Exception {
    GenericOptionsParser options = new GenericOptionsParser(new Configuration(), arguments);
    Job job = Job.getInstance(options.getConfiguration(), "digests");
    job.setJarByClass(Digests.class);
    job.setMapperClass(Digest.class);
    job.setNumReduceTasks(0);
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.addInputPath(job, new Path(options.getRemainingArgs()[0]));
    FileOutputFormat.setOutputPath(job, new Path(options.getRemainingArgs()[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
