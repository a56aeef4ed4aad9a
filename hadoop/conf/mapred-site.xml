<?xml version="1.0"?>
<!-- Tuned so that a small job starts and ends at once. -->
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>${place.classpath}</value></property>
  <property><name>mapreduce.shuffle.port</name><value>0</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>
  <property><name>mapreduce.am.max-attempts</name><value>4</value></property>

  <!-- There is no history server. A plainly empty value would be ignored. -->
  <property><name>mapreduce.jobhistory.address</name><value>${env.NO_HISTORY_SERVER:-}</value></property>

  <!-- The JVMs only pass lines to Python and live for seconds. -->
  <property><name>mapreduce.jvm.add-opens-as-default</name><value>true</value></property>
  <property><name>yarn.app.mapreduce.am.admin-command-opts</name><value>${place.master-options}</value><final>true</final></property>
  <property><name>mapreduce.admin.map.child.java.opts</name><value>${place.task-options}</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>${place.task-options}</value></property>
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>1024</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx512m -Xms128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:CompressedClassSpaceSize=96m -XX:ReservedCodeCacheSize=64m</value></property>
  <property><name>mapreduce.map.memory.mb</name><value>1024</value></property>
  <property><name>mapreduce.reduce.memory.mb</name><value>1024</value></property>
  <property><name>mapreduce.map.java.opts</name><value>${yarn.app.mapreduce.am.command-opts}</value></property>
  <property><name>mapreduce.reduce.java.opts</name><value>${yarn.app.mapreduce.am.command-opts}</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>64</value></property>

  <!-- Waits between the stages of a job. -->
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>100</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>100</value></property>
  <property><name>mapreduce.job.reduce.slowstart.completedmaps</name><value>0.5</value></property>
  <property><name>mapreduce.reduce.shuffle.fetch.retry.enabled</name><value>false</value></property>
  <property><name>mapreduce.reduce.shuffle.maxfetchfailures</name><value>1</value></property>

  <!-- Second attempts would only compete for the same cores. -->
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
</configuration>
