import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from widemargin import SVC

WRAPPERS = {
    "pipeline": lambda svc: make_pipeline(StandardScaler(), svc()),
    "search": lambda svc: GridSearchCV(
        svc(), {"C": [0.01, 1], "gamma": [0.1, 9]}, cv=3
    ),
    "calibrated": lambda svc: CalibratedClassifierCV(svc(), cv=3, ensemble=False),
    "one-vs-rest": lambda svc: OneVsRestClassifier(svc()),
    "elimination": lambda svc: RFE(svc(kernel="linear"), n_features_to_select=2),
    "bagging": lambda svc: BaggingClassifier(svc(gamma=0.2), 3, random_state=0),
    "boosting": lambda svc: AdaBoostClassifier(svc(C=50, gamma=0.2), n_estimators=3),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_wrapped_model_equals_scikit_learns(wrap, blobs):
    X, y = blobs()
    ours = wrap(SVC).fit(X, y)
    theirs = wrap(lambda **params: svm.SVC(tol=1e-9, **params)).fit(X, y)
    method = (
        "predict_proba" if hasattr(theirs, "predict_proba") else "decision_function"
    )
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-4)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_cross_validation_slices_a_precomputed_kernel_both_ways(blobs):
    X, y = blobs()
    scores = cross_val_score(SVC(kernel="precomputed"), X @ X.T, y)
    assert_array_equal(scores, cross_val_score(SVC(kernel="linear"), X, y))


def test_weights_arrive_by_metadata_routing(blobs):
    X, y = blobs()
    weights = np.arange(len(y)) % 3
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(SVC().set_fit_request(sample_weight=True))
        routed.fit(X, y, sample_weight=weights)
    assert_array_equal(routed[0].dual_coef_, SVC().fit(X, y, weights).dual_coef_)
