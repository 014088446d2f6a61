<?xml version="1.0"?>
<!--
  Profiles every container of a MapReduce job into hdfs:///profiles/<application id>/.
    hdfs dfs -put "$(sparkflame jar)" /apps/
    hadoop jar job.jar Main -conf mapreduce.xml ...
  These values replace the job's own: add its files and JVM options to them.
-->
<configuration>
  <property>
    <name>mapreduce.job.cache.files</name>
    <value>${fs.defaultFS}/apps/sparkflame.jar#sparkflame.jar</value>
  </property>
  <property>
    <name>sparkflame.agent</name>
    <value>-javaagent:sparkflame.jar=output=${fs.defaultFS}/profiles</value>
  </property>
  <property>
    <name>mapreduce.map.java.opts</name>
    <value>${sparkflame.agent}</value>
  </property>
  <property>
    <name>mapreduce.reduce.java.opts</name>
    <value>${sparkflame.agent}</value>
  </property>
  <property>
    <name>yarn.app.mapreduce.am.command-opts</name>
    <value>-Xmx1024m ${sparkflame.agent}</value>
  </property>
</configuration>
