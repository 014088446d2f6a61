# For Flink's config.yaml. Put sparkflame.jar at this path on every machine or in the image, and add
# the option to any that the key already has. An hdfs:// output needs HADOOP_CLASSPATH.
env.java.opts.taskmanager: -javaagent:/opt/sparkflame/sparkflame.jar=output=hdfs:///profiles/flink,window=60s,history=1440
