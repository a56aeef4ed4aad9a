"""Map and reduce steps, and the engines that run them.

A pipeline is a function that hands steps to an engine. The Python API gives it the single-node
`Engine`; the commands give it one that runs each step as an mrjob job.
"""

from actionmine.flow.datasets import Dataset
from actionmine.flow.engine import Engine
from actionmine.flow.steps import PORTIONS, POSITION, ROWS, TALLY, Block, Record, Step, part_key, stable_hash

__all__ = [
    "PORTIONS",
    "POSITION",
    "ROWS",
    "TALLY",
    "Block",
    "Dataset",
    "Engine",
    "Record",
    "Step",
    "part_key",
    "stable_hash",
]
