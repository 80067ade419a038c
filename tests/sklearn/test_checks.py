import datapith.sklearn as estimators
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import allow_unreliable


@allow_unreliable
@parametrize_with_checks([getattr(estimators, name)() for name in estimators.__all__])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
