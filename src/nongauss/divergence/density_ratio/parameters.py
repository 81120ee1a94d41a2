"""Every tuning parameter of the density ratio. The book's table is generated from this file.

Numerical guards, such as a floor of 1e-12 under a variance, stay beside the code that needs them.
"""

FOLD_COUNT = 5  # Each fit sees 80% of the rows; the time grows with the count.
MAX_VALUES = 4_000_000  # Fitted values per sample, which bounds the time and the memory.
SCREENING_ROWS = 8000  # Rows that choose a structure: a density model, a rotation or a parent.
MAX_TRAINING_ROWS = 32_000  # Of the regressions, and of one epoch of the network.
COLLINEARITY_TOLERANCE = 1e-10  # Unexplained variance of a derived column: float64 rounding.
COPY_COLLISION_RATIO = 0.25  # Ties recur across the samples about as often as within; copies never.
MAX_COPIES = 10  # A bootstrap sample repeats no row more often; a collapsed generator does.
BIN_COUNT = 256  # Quantile bins per column, so that a bin index is one byte. Trees merge pairs.
BIN_SPREAD = 1.3  # Widens the bins' normal scores, so that the outermost hold 1 row in 2,000.
MAX_CATEGORY_VALUES = 4  # A number with no more distinct values is treated as a category.
ATOM_Z = 3.0  # Standard errors by which an atom is more frequent than both adjacent values.
MIN_AXIS_VARIANCE = 0.01  # In the radius, so that a nearly derived column does not dominate it.
MAX_MAGNITUDE = 1e6  # Standardized values are clipped here, so that covariances stay finite.
MAX_BLOCK_COLUMNS = 512  # Columns per covariance block, which keeps the cost linear in the width.
MIN_ROWS_PER_COLUMN = 4  # In a covariance block, so that each sample's scatter has full rank.
MAX_MISSING_PER_BLOCK = 16  # Mean missing values per row and block; their cost is cubic.
SELECTION_COST = 3.0  # Held-out nats by which separate covariances must beat a tied one.
MAX_PARENTS = 3  # Categorical columns that may shift the Gaussians' means.
MAX_NONLINEAR_COLUMNS = 32  # Mixtures and rotations have about d² parameters, so d is limited.
MIN_NONLINEAR_ROWS = 20  # Rows per column that a mixture or a rotation needs.
MAX_COMPONENTS = 16  # Of a mixture; the count doubles until the penalized likelihood falls.
PARAMETER_COST = 1.3  # Nats per mixture parameter: AIC's 1, and more for the search.
MAX_ITERATIONS = 25  # Of the pooled EM and of the rotation, which bounds their time.
REFINEMENT_STEPS = 5  # Of each inner solver: imputation and Newton steps.
MARGINAL_BASIS_SIZE = 14  # Two moments and 11 cosines resolve a column with five modes.
LIKELIHOOD_BIN_COUNT = 32  # Bins of a pooled marginal density, when density models are compared.
SUPPORT_EVIDENCE = 8.0  # Nats needed to call a range outside a sample's support: e⁻⁸ by chance.
PREDICTOR_COUNT = 6  # Per regression, which then has 46 terms. Also the levels per category.
MIN_RELATIVE_SCALE = 0.25  # A regression's scale is at least this fraction of its mean scale.
RESIDUAL_DOF = 10  # Of a regression's Student t residuals, so that no outlier dominates the mean.
TREE_DEPTH = 4  # Three levels for a three-way interaction, and one to find it.
TREE_RATE = 0.35  # Learning rate; lower ones need more trees for the same held-out loss.
TREE_PENALTY = 2.0  # A split needs a χ² gain of this plus 2 log d, about the largest by chance.
TREE_CANDIDATE_FACTOR = 3.5  # Each tree searches this times √d random columns.
TREES_PER_STEP = 3  # Between two checks of the held-out loss.
INPUT_RATE = 0.08  # Learning rate of the network's inputs, divided by the root of their count.
HIDDEN_RATE = 0.025  # Learning rate of its other weights. Both fall as 1/√(rows seen).
INPUT_PENALTY = 0.2  # Group lasso on each input's weights, divided by √(n + m).
MAX_STEPS = 60  # Of boosting or of training the network.
MAX_STALLED_STEPS = 4  # Steps without progress before early stopping.
MIN_PROGRESS = 0.02  # Progress is a fall in the loss of 1 nat plus this fraction of the total fall.
MIN_CORRECTED_LOG_RATIO = -2.0  # Below it, overfitting hardly affects the divergence.
PRIOR_PRECISION = 4.0  # The stack's weights lie within about 0.5 of the density model's.
OPTIMISM_FRACTION = 0.3  # 1/2 is unbiased for dense signals, and 0 for very sparse ones.
BIAS_ALLOWANCE = 0.5  # Scales the interval's allowance for approximation error; set for coverage.
MIN_RELATIVE_ALLOWANCE = 0.08  # The learners' usual shortfall, which more rows do not remove.
TAIL_ROWS = 10  # The outermost rows of y, against which an end of its support is judged.
