"""The one step that the cluster engines add. It stands apart so that tasks need not import a runner."""

from actionmine.flow import Step


class Split(Step):
    """Turns whole files into frames of rows, which any number of later tasks can share."""

    name = "split"
