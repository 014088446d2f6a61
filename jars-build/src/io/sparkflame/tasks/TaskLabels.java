package io.sparkflame.tasks;

import io.sparkflame.model.Label;
import io.sparkflame.model.Labels;
import io.sparkflame.redaction.Redactor;
import io.sparkflame.spark.SparkProcess;
import java.util.Properties;
import org.apache.spark.SparkEnv;

/** Works out the labels that the tasks of a stage share. */
final class TaskLabels {
  private static final int MAX_DESCRIPTION = 300;
  private static final int MAX_TAGS = 2000;

  final Labels process;
  private final Redactor redactor;

  private volatile Labels latest = Labels.NONE;

  TaskLabels(SparkEnv env) {
    process =
        Labels.NONE
            .with(Label.ROLE, "executor")
            .with(Label.EXECUTOR, env.executorId())
            .with(Label.HOST, env.blockManager().blockTransferService().hostName());
    redactor = SparkProcess.redactor(env.conf());
  }

  /** The job is null while it is not known. */
  Labels of(int stage, Object job, Properties properties) {
    Labels known = latest;
    if (job != null
        && Integer.toString(stage).equals(known.get(Label.STAGE))
        && job.toString().equals(known.get(Label.JOB))) {
      return known;
    }
    String query = properties.getProperty("spark.sql.execution.id", "");
    String description = properties.getProperty("spark.job.description");
    String batch = properties.getProperty("streaming.sql.batchId", "");
    if (description != null && !batch.isEmpty()) {
      // The batch has a label of its own, so all of a stream's batches share one description.
      description = description.replaceFirst("\nbatch = \\d+$", "");
    }
    Labels labels =
        process
            .with(Label.STAGE, stage)
            .with(Label.JOB, job)
            .with(Label.QUERY, query.matches("\\d{1,18}") ? query : null)
            .with(Label.BATCH, batch.matches("\\d{1,18}") ? batch : null)
            .with(Label.DESCRIPTION, redactor.apply(description, MAX_DESCRIPTION))
            .with(Label.TAGS, redactor.apply(userTags(properties), MAX_TAGS));
    latest = labels;
    return labels;
  }

  /** Spark adds tags of its own to every query; they would only take room. */
  private static String userTags(Properties properties) {
    StringBuilder tags = new StringBuilder();
    for (String tag : properties.getProperty("spark.job.tags", "").split(",")) {
      String own =
          tag.replaceFirst("^SparkConnect_[A-Za-z]+_User_.*_Session_[0-9a-f-]+_Tag_", "")
              .replaceFirst("^spark-session-[0-9a-f-]+-thread-[0-9a-f-]{36}-", "");
      if (!own.isEmpty() && !own.matches("(SparkConnect_|spark-session-|broadcast exchange).*")) {
        tags.append(tags.length() == 0 ? "" : ",").append(own);
      }
    }
    return tags.length() == 0 ? null : tags.toString();
  }
}
