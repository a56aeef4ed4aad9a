"""What rules keep of their study, so that each new object can get its own numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from actionmine.effects.chances import ChanceModel
from actionmine.effects.comparing import Study
from actionmine.effects.possible import Possible


@dataclass(frozen=True, eq=False)
class Forecast:
    model: ChanceModel  # of the wanted class
    typical: np.ndarray  # see `Sample.typical`
    possible: Possible

    @classmethod
    def of(cls, study: Study) -> Self:
        """To seven digits, which hides how one machine rounds."""
        model = study.model
        products = {product: round(weight, 7) for product, weight in model.products.items()}
        tables = {attribute: table.round(7) + 0.0 for attribute, table in model.tables.items()}
        return cls(
            ChanceModel(round(model.intercept, 7), products, tables), study.sample.typical, study.possible
        )
