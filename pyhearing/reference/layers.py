"""The sigmoid's table. The layers' float reference is `quantize.layers`, in torch."""

import numpy as np

from pyhearing import constants as c

_ARGUMENTS = np.linspace(-1, 1, c.PH_SIGMOID_SEGMENTS + 1) * c.PH_SIGMOID_REACH / 2**c.PH_LOGIT_BITS
SIGMOID_TABLE = np.round(2**c.PH_SIGMOID_BITS / (1 + np.exp(-_ARGUMENTS))).astype(np.int16)
