import datapith.sklearn as estimators
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import allow_unreliable

ESTIMATORS = [
    kind() for name in estimators.__all__ if isinstance(kind := getattr(estimators, name), type)
]


@allow_unreliable
@parametrize_with_checks([own for own in ESTIMATORS if hasattr(own, "fit")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
