"""The environment that gives both sides of a timing the same threads and the same instructions."""

import os

import datapith as dp

_THREAD_VARIABLES = ("OMP", "RAYON", "OPENBLAS", "MKL", "NUMBA")
#: An OpenBLAS that is older than the processor, such as faiss's, falls back to slow code unless it
#: is told which kernel to use.
_PEERS_AT = {
    "avx512": {"OPENBLAS_CORETYPE": "SkylakeX"},
    "avx2": {
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "FAISS_OPT_LEVEL": "avx2",
        "FAISS_SIMD_LEVEL": "AVX2",
    },
}


def fair_environment(threads: int) -> dict[str, str]:
    """For a fresh process, since libraries read these when they load."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    # An installed package has its bytecode, as the peers do.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env |= {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
    return env | {"POLARS_MAX_THREADS": str(threads)} | _PEERS_AT.get(dp.simd_level(), {})
