import datapith.sklearn as estimators
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import allow_unreliable

ESTIMATORS = [getattr(estimators, name)() for name in estimators.__all__]


@allow_unreliable
@parametrize_with_checks([own for own in ESTIMATORS if hasattr(own, "fit")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
