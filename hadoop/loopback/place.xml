<?xml version="1.0"?>
<!-- What the loopback cluster does differently. install.py fills in the words between at signs. -->
<configuration>
  <property><name>place.namenode</name><value>127.0.0.1</value></property>
  <property><name>place.resourcemanager</name><value>127.0.0.1</value></property>
  <property><name>place.bind</name><value>127.0.0.1</value></property>
  <property><name>place.node-megabytes</name><value>@MEGABYTES@</value></property>
  <property><name>place.largest-container</name><value>@LARGEST@</value></property>
  <property><name>place.data</name><value>@HOME@/data</value></property>
  <property><name>place.classpath</name><value>@HOME@/conf</value></property>

  <!-- The jars go first on the class path, or the JVM won't use its archive of their classes. -->
  <property><name>place.task-options</name><value>@@HOME@/jvm.options -cp @HOME@/jars/*:$CLASSPATH</value></property>
  <property><name>place.master-options</name><value>-javaagent:@HOME@/loopback-only.jar ${place.task-options}</value></property>
</configuration>
