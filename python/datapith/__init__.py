"""How many dimensions a table really has, which columns carry them, and which rows represent it."""

from ._dimension import Curve as Curve
from ._dimension import Dimension as Dimension
from ._distance import *
from ._features import *
from ._fuzzy import *
from ._grid import *
from ._image import *
from ._intrinsic import *
from ._native import __version__ as __version__
from ._native import simd_level as simd_level
from ._neighbors import *
from ._nmf import *
from ._representatives import *
from ._result import Note as Note
from ._result import UnreliableWarning as UnreliableWarning
from ._series import *
from ._spatial import *
from ._stream import *
from ._summary import *
