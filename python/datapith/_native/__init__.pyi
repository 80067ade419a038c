# Stubs of the extension module, a file per family. At run time the module is flat.
from .chunked import *
from .distance import *
from .features import *
from .fuzzy import *
from .grid import *
from .image import *
from .intrinsic import *
from .lines import *
from .neighbors import *
from .nmf import *
from .portrait import *
from .published import *
from .representatives import *
from .series import *
from .spatial import *
from .stream import *
from .summary import *

__version__: str

def simd_level() -> str: ...
def check_shape(x: object) -> None: ...
def thread_count(**options: object) -> int: ...
