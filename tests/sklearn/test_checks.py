import datapith.sklearn as estimators
from datapith.sklearn import _skdim
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import allow_unreliable

ESTIMATORS = [
    kind() for name in estimators.__all__ if isinstance(kind := getattr(estimators, name), type)
]


def expected_failures(estimator):
    """scikit-dimension's `transform` gives one number, where these checks want many rows."""
    checks = ["methods_subset_invariance", "methods_sample_order_invariance", "transformer_general"]
    checks += ["transformer_data_not_an_array", "transformer_preserve_dtypes"]
    is_published = type(estimator).__name__ in _skdim.__all__
    return {f"check_{name}": "transform gives the dimension" for name in checks if is_published}


@allow_unreliable
@parametrize_with_checks(
    [own for own in ESTIMATORS if hasattr(own, "fit")], expected_failed_checks=expected_failures
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
