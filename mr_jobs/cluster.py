from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.cluster import find_clusters
from actionmine.sentiment.clustering.options import ClusterOptions
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class Cluster(Command):
    """Split texts into a positive and a negative cluster, without labels."""

    NAME = "cluster"
    EXAMPLE = "actionmine cluster tweets.csv --report clusters.html > clustered.jsonl"
    OPTIONS = ClusterOptions

    def steps(self) -> list[ChainStep]:
        return [
            ChainStep(
                "score texts",
                mapper={
                    "rows": "the input's rows",
                    "described": "their texts' features",
                    "sums": "a sample of the texts, and each term's votes",
                },
            ),
            ChainStep(
                "gather micro-clusters",
                mapper={"leaders": "each row's nearest leader", "members": "each leader's texts and tone"},
            ),
        ]

    def produce(self, engine: Engine, intake: Intake, options: ClusterOptions) -> Result:
        return find_clusters(engine, intake, options)


if __name__ == "__main__":
    Cluster.run()
