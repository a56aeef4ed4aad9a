"""The options that say what is held fixed, and which changes may be advised."""

from dataclasses import dataclass

from actionmine.base.options import Options, names, option
from actionmine.effects.moves import Limits, limits


@dataclass(frozen=True, kw_only=True)
class EffectOptions(Options):
    """Effects."""

    control: tuple[str, ...] = option(
        (), names, "A,B", "columns to hold fixed, but never to name", repeat=True
    )
    move: Limits = option(
        (), limits, "COLUMN=up|down|+1|-1", "the only way in which an ordered column may change", repeat=True
    )
