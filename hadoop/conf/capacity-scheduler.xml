<?xml version="1.0"?>
<!-- One queue, and no waiting for a node near the data. -->
<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.75</value></property>
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.rack-locality-additional-delay</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments</name><value>2</value></property>
</configuration>
