"""The result of `compare`."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from nongauss._numerics.json_values import convert_to_json_values
from nongauss.two_sample.hypothesis_test import SIGNIFICANCE_LEVEL
from nongauss.two_sample.summary import format_notes, format_summary
from nongauss.two_sample.units import UnitType

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. Printing it gives a summary.

    Attributes
    ----------
    estimate : float
        KL(x ‖ y) in nats; for independent rows, the estimate of `kl_divergence`. It is never
        clipped, so it can be negative.
    interval : tuple of float
        A 95% confidence interval for it. The upper end is infinite if the data cannot bound it.
    pvalue : float
        For the hypothesis that x and y come from one distribution.
    columns : DataFrame
        A row per column, by decreasing ``contribution``: the column's part of `estimate`, in nats.
        The other fields describe the column on its own. ``pvalue`` is adjusted for the number of
        columns, and ``changed`` says whether it is at most 0.05. ``size`` is the largest
        difference between x and y in the fraction of rows in one range of values or one set of
        categories. ``change`` says what y is compared with x, such as "higher"; ``x`` and ``y``
        give a statistic that shows it; ``missing_x`` and ``missing_y`` count the missing values.
    log_ratios : Series
        The estimated log p/q at each row of x, in x's order and with its index. A row with a high
        value is typical of x and rare in y.
    affected_rows : DataFrame
        The ten rows of x with the highest ``log_ratio``, and their values in the leading columns.
    dependence_pvalue : float
        For the hypothesis that the columns depend on one another in the same way in x and y,
        whatever happened to each alone. It is 1 if `pvalue` is above 0.05.
    dependence_pair : tuple
        The two columns whose dependence changed most. Empty if no pair changed.
    copied : float
        The fraction of one sample's rows that are copies or near copies of the other's.
    rows : tuple of int
        The numbers of rows of x and y.
    rows_tested : tuple of int
        Their effective sample sizes, in the column where dependence between rows costs most.
    unit : {"row", "group", "block", "copies"}
        What the test permuted.
    group_column : hashable or None
        The column that labels the groups.
    doubtful : tuple
        The columns that would count as changed if grouped or serial rows were independent.
    missing : tuple of int
        The numbers of missing values in x and y.
    left_out : dict
        The reason for each column that was not compared.
    """

    estimate: float
    interval: tuple[float, float]
    pvalue: float
    columns: pd.DataFrame
    log_ratios: pd.Series
    affected_rows: pd.DataFrame
    dependence_pvalue: float
    dependence_pair: tuple[Hashable, ...]
    copied: float
    rows: tuple[int, int]
    rows_tested: tuple[int, int]
    unit: UnitType
    group_column: Hashable | None
    doubtful: tuple[Hashable, ...]
    missing: tuple[int, int]
    left_out: dict[Hashable, str]
    _unit_count: int
    _table_notes: tuple[str, ...]
    _examples: tuple[pd.DataFrame, ...]

    @property
    def dependence_changed(self) -> bool:
        """Whether the dependence between columns changed, at the 5% level."""
        return self.dependence_pvalue <= SIGNIFICANCE_LEVEL

    @property
    def independent(self) -> bool:
        """False if one sample copies the other's rows."""
        return not self.copied

    @property
    def resampled(self) -> bool:
        """Whether a sample repeats its own rows, as a resample with replacement does."""
        return self.unit is UnitType.COPIES

    @property
    def notes(self) -> tuple[str, ...]:
        """The assumptions and caveats of the result, as sentences."""
        return tuple(format_notes(self, "x", "y"))

    def summary(self, *, names: tuple[str, str] = ("x", "y")) -> str:
        """The verdict, the contributions and the notes as text, with these names for x and y."""
        return format_summary(self, names)

    def plot(self, *, names: tuple[str, str] = ("x", "y")) -> Figure:
        """Draw each column's contribution, and the leading columns in both samples."""
        from nongauss.plotting.comparison import plot_comparison  # imports matplotlib

        return plot_comparison(self.columns, self._examples, self.dependence_pair, names)

    def to_dict(self) -> dict[str, Any]:
        """The record that ``nongauss compare --json`` prints, without the paths of the files.

        As there, an infinite number, such as the end of an unbounded interval, is None.
        """
        record = {
            "estimate": self.estimate,
            "interval": list(self.interval),
            "pvalue": self.pvalue,
            "columns": self.columns.reset_index().to_dict("records"),
            "dependence": {
                "pvalue": self.dependence_pvalue,
                "changed": self.dependence_changed,
                "pair": list(self.dependence_pair),
            },
            "independent": self.independent,
            "rows": list(self.rows),
            "rows_tested": list(self.rows_tested),
            "unit": self.unit.value,
            "groups": self.group_column,
            "missing": list(self.missing),
            "left_out": {name: str(reason) for name, reason in self.left_out.items()},
            "notes": list(self.notes),
        }
        return dict(convert_to_json_values(record))

    def __repr__(self) -> str:
        return self.summary()
