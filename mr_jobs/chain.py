"""How a command declares its steps, and the check that keeps the declaration true."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

from mrjob.step import MRStep

from actionmine.flow.engine import StepRun
from actionmine.flow.tasks import run_map, run_reduce


class ChainDrift(Warning):
    """A command ran something that its `steps()` does not show. The tests make this an error."""


class ChainStep(MRStep):
    """The library's `Step` of this name, with what each of its phases emits: {key: value, in words}.

    A key is given by its channel, which is its part before any `/`. Naming the step, rather than
    importing it, spares a run the imports of steps that it skips.
    """

    def __init__(
        self, name: str, *, mapper: Mapping[str, str], reducer: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(mapper=run_map, **({"reducer": run_reduce} if reducer else {}))
        self.name = name
        self.emits = {"map": dict(mapper), "reduce": dict(reducer or {})}

    def __repr__(self) -> str:
        return f"ChainStep({self.name!r}, mapper={self.emits['map']}, reducer={self.emits['reduce'] or None})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChainStep) and (self.name, self.emits) == (other.name, other.emits)


def check_chain(command: str, chain: Sequence[ChainStep], history: Iterable[StepRun]) -> None:
    """Warn of each step that ran, and each key that it emitted, which `chain` lacks."""
    declared = {step.name: step for step in chain}
    for run in history:
        if run.name not in declared:
            _drifted(command, f"the step {run.name!r}: add ChainStep({run.name!r}, mapper={{KEY: VALUE}})")
        elif run.reported.is_at_hand:  # on a cluster, a look would cost seconds
            for report in run.reported.reports():
                for channel in sorted(report.channels - declared[run.name].emits[report.phase].keys()):
                    _drifted(command, f"the key {channel!r}, which the {report.phase} of {run.name!r} emits")


def _drifted(command: str, lacking: str) -> None:
    warnings.warn(f"The steps() of mr_jobs/{command}.py lack {lacking}.", ChainDrift, stacklevel=1)
