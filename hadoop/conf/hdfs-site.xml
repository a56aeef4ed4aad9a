<?xml version="1.0"?>
<!-- One DataNode, tuned for many small files. -->
<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.namenode.http-address</name><value>${place.bind}:9870</value></property>
  <property><name>dfs.namenode.rpc-bind-host</name><value>${place.bind}</value></property>
  <property><name>dfs.datanode.address</name><value>${place.bind}:0</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>${place.bind}:0</value></property>
  <property><name>dfs.datanode.http.address</name><value>${place.bind}:0</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1s</value></property>

  <!-- A client that closes a file just before the DataNode reports it would sleep 400 ms. -->
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>10</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.retries</name><value>12</value></property>

  <!-- A web page open in the user's browser must not reach the files. -->
  <property><name>dfs.webhdfs.rest-csrf.enabled</name><value>true</value></property>
  <property><name>dfs.webhdfs.rest-csrf.methods-to-ignore</name><value>OPTIONS</value></property>
</configuration>
