# For yarn-env.sh. Each daemon keeps its last day on its own disk, so a profile can be had when HDFS
# is the trouble. The folder must be writable by the daemon's user.
SPARKFLAME="-javaagent:/opt/sparkflame/sparkflame.jar=output=/var/log/hadoop/profiles,window=60s,history=1440"
export YARN_RESOURCEMANAGER_OPTS="${YARN_RESOURCEMANAGER_OPTS:-} $SPARKFLAME"
export YARN_NODEMANAGER_OPTS="${YARN_NODEMANAGER_OPTS:-} $SPARKFLAME"
