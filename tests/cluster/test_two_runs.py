import pytest

from actionmine.base.errors import UserError
from mr_jobs.runners.hdfs import ClusterError, Hdfs
from mr_jobs.runners.hdfs_files import HdfsFolder


class Store(Hdfs):
    """Like `hadoop fs`, it replaces a file only when given -f."""

    def __init__(self):
        super().__init__(["hadoop"])
        self.urls = []

    def fs(self, *arguments):
        if arguments[0] == "-put":
            if arguments[-1] in self.urls and "-f" not in arguments:
                raise ClusterError("HDFS failed: File exists")
            self.urls.append(arguments[-1])

    def list(self, pattern, *flags):
        return [(url, 1) for url in self.urls]


def test_the_later_of_two_results_on_a_cluster_is_refused(tmp_path):
    store = Store()
    first, second = (HdfsFolder(store, "hdfs:///out") for _ in range(2))
    first.put(tmp_path, "result", overwrite=False)
    with pytest.raises(UserError, match="another run"):
        second.put(tmp_path, "result", overwrite=False)
    second.put(tmp_path, "result", overwrite=True)
    assert store.urls == ["hdfs:///out/result"] * 2
