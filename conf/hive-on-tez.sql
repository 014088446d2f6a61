-- Profiles a session's Tez containers into hdfs:///profiles/<application id>/. Run it before the
-- session's first query. Put sparkflame.jar at this path on every node: a JVM whose agent is
-- missing does not start. Keep the options that the setting already has.
SET hive.tez.java.opts=-server -Djava.net.preferIPv4Stack=true -javaagent:/opt/sparkflame/sparkflame.jar=output=hdfs:///profiles;
