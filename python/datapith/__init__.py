"""How many dimensions a table really has, which columns carry them, and which rows represent it."""

from ._functions.compare import *
from ._functions.distance import *
from ._functions.distance_local import *
from ._functions.distance_shape import *
from ._functions.features import *
from ._functions.fuzzy import *
from ._functions.grid import *
from ._functions.image import *
from ._functions.intrinsic import *
from ._functions.neighbors import *
from ._functions.nmf import *
from ._functions.representatives import *
from ._functions.series import *
from ._functions.similarity_nmf import *
from ._functions.spatial import *
from ._functions.stream import *
from ._functions.summary import *
from ._native import __version__ as __version__
from ._native import simd_level as simd_level
from ._notes import Note as Note
from ._notes import UnreliableWarning as UnreliableWarning
from ._results.dimension import Curve as Curve
from ._results.dimension import Detail as Detail
from ._results.dimension import Dimension as Dimension
