import numpy as np
import pytest

from nongauss.divergence.density_ratio.design import make_design
from nongauss.divergence.density_ratio.features import Encoder
from nongauss.tabular.encoding import encode_samples


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def encode_features():
    """Map two samples to a learner's features and labels, and the rows in the same order."""

    def encode_pair(x, y):
        table = encode_samples({"x": x, "y": y})
        design = make_design(table, None)
        values = table.values[np.ix_(design.rows, design.columns)]
        noise = np.random.default_rng(0).random(values.shape)
        encoder = Encoder(values, table.is_categorical[design.columns], design.units)
        features = encoder.encode_rows(values, design.folds, noise)
        return features, design.labels, table.values[design.rows]

    return encode_pair
