<?xml version="1.0"?>
<!-- Tuned so that a small job starts at once. -->
<configuration>
  <!-- Port 0 lets several NodeManagers share a host. -->
  <property><name>yarn.resourcemanager.hostname</name><value>${place.resourcemanager}</value></property>
  <property><name>yarn.resourcemanager.bind-host</name><value>${place.bind}</value></property>
  <property><name>yarn.nodemanager.bind-host</name><value>${place.bind}</value></property>
  <property><name>yarn.nodemanager.address</name><value>${yarn.nodemanager.hostname}:0</value></property>
  <property><name>yarn.nodemanager.localizer.address</name><value>${yarn.nodemanager.hostname}:0</value></property>
  <property><name>yarn.nodemanager.webapp.address</name><value>${yarn.nodemanager.hostname}:0</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>${hadoop.tmp.dir}/userlogs</value></property>
  <property><name>yarn.node-attribute.fs-store.root-dir</name><value>file://${hadoop.tmp.dir}/node-attributes</value></property>
  <property><name>yarn.nodemanager.env-whitelist</name><value>JAVA_HOME,HADOOP_CONF_DIR,HADOOP_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_MAPRED_HOME,HADOOP_YARN_HOME,LANG,TZ</value></property>
  <property><name>yarn.application.classpath</name><value>${place.classpath}</value></property>

  <!-- PATH can't go by the list above: the container's shell has set its own by then. -->
  <property><name>yarn.nodemanager.admin-env</name><value>MALLOC_ARENA_MAX=2,PATH=${env.PATH}</value></property>

  <!-- A web page open in the user's browser must not start programs. -->
  <property><name>yarn.webapp.enable-rest-app-submissions</name><value>false</value></property>
  <property><name>yarn.resourcemanager.webapp.rest-csrf.enabled</name><value>true</value></property>

  <!-- For `yarn logs`. -->
  <property><name>yarn.log-aggregation-enable</name><value>true</value></property>

  <!-- YARN checks each container's physical and virtual memory, unless it takes cgroups to do that. -->
  <property><name>yarn.nodemanager.resource.memory.enforced</name><value>false</value></property>
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>${place.node-megabytes}</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>${place.largest-container}</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>99.5</value></property>
  <property><name>yarn.nodemanager.localizer.cache.target-size-mb</name><value>2048</value></property>

  <!-- Every container waits for several heartbeats. -->
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>yarn.client.application-client-protocol.poll-interval-ms</name><value>50</value></property>
  <property><name>yarn.nodemanager.sleep-delay-before-sigkill.ms</name><value>50</value></property>

  <!-- Notice a lost node or a stopped cluster in seconds, not in ten minutes. -->
  <property><name>yarn.nm.liveness-monitor.expiry-interval-ms</name><value>15000</value></property>
  <property><name>yarn.am.liveness-monitor.expiry-interval-ms</name><value>60000</value></property>
  <property><name>yarn.client.nodemanager-connect.max-wait-ms</name><value>3000</value></property>
  <property><name>yarn.client.nodemanager-connect.retry-interval-ms</name><value>1000</value></property>
  <property><name>yarn.resourcemanager.connect.max-wait.ms</name><value>30000</value></property>
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>500</value></property>
  <property><name>yarn.resourcemanager.am.max-attempts</name><value>4</value></property>
</configuration>
