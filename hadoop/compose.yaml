# docker compose -f hadoop/compose.yaml up --build --wait --scale worker=3
# docker compose -f hadoop/compose.yaml run --rm client
name: actionmine

x-node: &node
  build:
    context: ..
    dockerfile: hadoop/Dockerfile

x-patience: &patience
  interval: 5s
  timeout: 15s
  retries: 24

services:
  namenode:
    <<: *node
    hostname: namenode
    command: [/opt/cluster/start-namenode]
    ports: ["127.0.0.1:9870:9870"]
    volumes: ["names:/data"]
    healthcheck:
      <<: *patience
      test: [CMD, python3, /opt/cluster/health.py, hdfs, namenode]

  datanode:
    <<: *node
    command: [/opt/cluster/start-datanode]
    volumes: ["blocks:/data"]
    depends_on:
      namenode: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python3, /opt/cluster/health.py, hdfs, namenode, "1"]

  resourcemanager:
    <<: *node
    hostname: resourcemanager
    command: [yarn, resourcemanager]
    ports: ["127.0.0.1:8088:8088"]
    healthcheck:
      <<: *patience
      test: [CMD, python3, /opt/cluster/health.py, yarn, resourcemanager]

  worker:
    <<: *node
    command: [yarn, nodemanager]
    deploy:
      replicas: ${WORKERS:-2}
    depends_on:
      resourcemanager: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python3, /opt/cluster/health.py, yarn, resourcemanager, "1"]

  client:
    <<: *node
    profiles: [client]
    # The image's own entry point would split arguments at spaces.
    entrypoint: [/usr/local/bin/dumb-init, --]
    command: [python, -m, mr_jobs.arogs, -r, hadoop, --num-cores, "2", tweets.jsonl]
    working_dir: /inputs
    volumes: ["${INPUTS:-../inputs}:/inputs:ro"]
    depends_on:
      datanode: {condition: service_healthy}
      worker: {condition: service_healthy}

volumes:
  names:
  blocks:
