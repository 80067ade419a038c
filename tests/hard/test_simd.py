"""The suite runs on the best instruction set. This runs its oracles again on each of the others."""

import os
import subprocess
import sys
from pathlib import Path

import datapith as dp
import pytest
from support import run_python

TESTS = Path(__file__).parents[1]
#: Files, and the tests in them that compare a kernel with a naive formula or an outside reference.
ORACLES = {
    "grid/test_published.py": ["matches_idmining", "naive_oracle"],
    "neighbors/test_neighbors_exact.py": ["reference_counts", "neighbours_of", "pair_counts_at"],
    "distance/test_distance_formulas.py": ["reference_values", "pca_spectrum"],
    "features/test_published.py": ["matches_idmining"],
    "fuzzy/test_cmeans.py": ["follow_the_formula", "validity_indices"],
    "nmf/test_nmf.py": ["factors_match_scikit_learn", "losses_are_true", "solves_least_squares"],
    "nmf/test_similarity.py": ["follow_their_formulas"],
    "representatives/test_cores.py": ["worked_example", "numpy_reference"],
    "representatives/test_subset.py": ["stood_for_by_the_nearest"],
    "image/test_image.py": ["exact_shapes", "cascade"],
    "spatial/test_index.py": ["matches_idmining"],
}


def test_the_oracles_exist():
    for file, names in ORACLES.items():
        assert all(name in (TESTS / file).read_text() for name in names)


@pytest.mark.parametrize("level", sorted({"avx512", "avx2", "neon", "scalar"} - {dp.simd_level()}))
def test_another_level_agrees_with_the_oracles(level):
    env = os.environ | {"DATAPITH_SIMD": level}
    if run_python("import datapith; print(datapith.simd_level())", env) != level:
        pytest.skip(f"this processor lacks {level}")
    chosen = " or ".join(name for names in ORACLES.values() for name in names)
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-k", chosen, *ORACLES]
    done = subprocess.run(command, cwd=TESTS, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
