<?xml version="1.0"?>
<!-- What the Docker cluster does differently. The hosts are the services in compose.yaml. -->
<configuration>
  <property><name>place.namenode</name><value>namenode</value></property>
  <property><name>place.resourcemanager</name><value>resourcemanager</value></property>
  <property><name>place.bind</name><value>0.0.0.0</value></property>
  <property><name>place.node-megabytes</name><value>6144</value></property>
  <property><name>place.largest-container</name><value>5120</value></property>
  <property><name>place.data</name><value>/data</value></property>
  <property><name>place.classpath</name><value>/opt/hadoop/etc/hadoop,/opt/hadoop/share/hadoop/common/*,/opt/hadoop/share/hadoop/common/lib/*,/opt/hadoop/share/hadoop/hdfs/*,/opt/hadoop/share/hadoop/hdfs/lib/*,/opt/hadoop/share/hadoop/mapreduce/*,/opt/hadoop/share/hadoop/yarn/*,/opt/hadoop/share/hadoop/yarn/lib/*</value></property>
  <property><name>place.master-options</name><value>-Djava.net.preferIPv4Stack=true</value></property>
  <property><name>place.task-options</name><value>-Djava.net.preferIPv4Stack=true -XX:+UseSerialGC -XX:TieredStopAtLevel=1</value></property>
</configuration>
