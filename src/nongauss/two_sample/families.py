"""The families of features that the test combines."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np


class FamilyType(Enum):
    """The kind of change that a family detects."""

    MOMENT = auto()
    SHAPE = auto()
    STEP = auto()
    CORRELATION = auto()
    JOINT_SHAPE = auto()
    JOINT_STEP = auto()
    AXIS = auto()
    TOTAL = auto()
    NEIGHBORHOOD = auto()


@dataclass(frozen=True, eq=False)
class Family:
    """The features of one type, divided into members such as columns or pairs of columns.

    Attributes
    ----------
    type : FamilyType
    scores : ndarray of shape (n_features, n_units)
        From `Design.standardize_sums`. The features of a member are consecutive.
    sizes : ndarray of shape (n_members,)
        The number of features of each member.
    columns : ndarray of shape (n_members, k)
        The k columns that each member reads; k is 0 if it reads all of them.
    """

    type: FamilyType
    scores: np.ndarray
    sizes: np.ndarray
    columns: np.ndarray
