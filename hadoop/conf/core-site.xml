<?xml version="1.0"?>
<!-- Shared by the loopback and Docker clusters. Each brings a place.xml with what differs. -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <xi:include href="place.xml"/>

  <property><name>fs.defaultFS</name><value>hdfs://${place.namenode}:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>${place.data}</value></property>

  <!-- Give up on a daemon that is down in seconds, not minutes. -->
  <property><name>ipc.client.connect.max.retries</name><value>3</value></property>
  <property><name>ipc.client.connect.timeout</name><value>5000</value></property>
  <property><name>ipc.client.connect.max.retries.on.timeouts</name><value>2</value></property>
  <property><name>ipc.client.connect.retry.interval</name><value>300</value></property>

  <!-- Group look-ups start a shell, and nothing here depends on groups. -->
  <property><name>hadoop.security.group.mapping</name><value>org.apache.hadoop.security.NullGroupsMapping</value></property>
</configuration>
