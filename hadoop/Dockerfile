# Apache's Hadoop image with actionmine installed. Build from the repository's root; see docs/clusters.md.
FROM apache/hadoop:3.5.0

USER root
# Ubuntu refuses pip outside a virtual environment.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/actionmine
COPY setup.cfg pyproject.toml README.md /tmp/source/
COPY lib /tmp/source/lib
COPY mr_jobs /tmp/source/mr_jobs
RUN /opt/actionmine/bin/pip install --no-cache-dir /tmp/source && rm -rf /tmp/source

COPY hadoop/conf/ hadoop/docker/place.xml /opt/hadoop/etc/hadoop/
COPY hadoop/health.py hadoop/make-folders hadoop/docker/start-namenode hadoop/docker/start-datanode /opt/cluster/

# NodeManagers pass PATH on (yarn-site.xml), so the tasks' python3 is this one too.
ENV PATH=/opt/actionmine/bin:/opt/hadoop/bin:$PATH \
    HADOOP_HOME=/opt/hadoop \
    HADOOP_CONF_DIR=/opt/hadoop/etc/hadoop \
    NUMBA_CACHE_DIR=/tmp/numba \
    LANG=C.UTF-8
USER hadoop
