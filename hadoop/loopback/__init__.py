"""Apache Hadoop on 127.0.0.1, from Maven's jars."""
