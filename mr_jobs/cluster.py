from actionmine.clustering.options import ClusterOptions
from actionmine.clustering.pipeline import find_clusters
from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from mr_jobs.command import Command


class Cluster(Command):
    """Split texts into a positive and a negative cluster, without labels."""

    NAME = "cluster"
    EXAMPLE = "actionmine cluster tweets.csv --report clusters.html > clustered.jsonl"
    OPTIONS = ClusterOptions

    def produce(self, engine: Engine, source: Source, options: ClusterOptions) -> Result:
        return find_clusters(engine, source, options)


if __name__ == "__main__":
    Cluster.run()
