"""Real users of the Array API and of NumPy's protocols."""

import os

import numpy as np
import pytest

os.environ["SCIPY_ARRAY_API"] = "1"

RANDOM = np.random.default_rng(2)
SAMPLES = RANDOM.normal(size=(300, 8)) @ RANDOM.normal(size=(8, 8))
TARGETS = SAMPLES @ RANDOM.normal(size=8) + 1


@pytest.mark.parametrize("name", ["PCA", "Ridge", "StandardScaler"])
def test_scikit_learn(like_numpy, name):
    sklearn = pytest.importorskip("sklearn")
    from sklearn import decomposition, linear_model, preprocessing

    def program(xp):
        x, y = xp.asarray(SAMPLES), xp.asarray(TARGETS)
        if name == "Ridge":
            return linear_model.Ridge(solver="svd").fit(x, y).predict(x)
        return (
            decomposition.PCA(3, svd_solver="full") if name == "PCA" else preprocessing.StandardScaler()
        ).fit_transform(x)

    with sklearn.config_context(array_api_dispatch=True):
        like_numpy(program, 1e-9)


def test_scipy(like_numpy):
    pytest.importorskip("scipy")
    from scipy import fft, special, stats

    def program(xp):
        x = xp.asarray(SAMPLES)
        return stats.zscore(x), special.logsumexp(x, axis=1), fft.fft(x, axis=0)

    like_numpy(program, 1e-9)


def dask_program(x):
    centred = x - x.mean(axis=0)
    return (
        centred.T @ centred,
        np.exp(x / 9).sum(axis=1),
        x.std(),
        x[::2, 1:].max(0),
        x.cumsum(0),
        x.argmax(0),
        np.where(x > 0, x, 0),
        x[x[:, 0] > 0],
    )


@pytest.mark.parametrize("recipe", ["local", "one worker for each GPU"])
def test_dask_on_two_processes(like_numpy, recipe):
    distributed = pytest.importorskip("distributed")
    import dask.array
    from streamfuse.dask import from_dask, workers

    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    if recipe == "local":
        cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback)
    else:
        scheduler = {"cls": distributed.Scheduler, "options": loopback}
        cluster = distributed.SpecCluster(
            workers(2, host="127.0.0.1", env={"STREAMFUSE_DEVICE": "cpu"}), scheduler
        )
    with cluster, distributed.Client(cluster) as client:
        client.wait_for_workers(2)
        if recipe != "local":
            assert sorted(client.run(lambda: os.environ["CUDA_VISIBLE_DEVICES"]).values()) == ["0", "1"]
        chunks = from_dask(dask.array.from_array(SAMPLES, chunks=(70, 4))).rechunk((100, 4))
        like_numpy(
            lambda xp: dask_program(SAMPLES) if xp is np else dask.compute(*dask_program(chunks)), 1e-9
        )
