"""Uses each library that an installed package needs: installed.py FOLDER [--self-contained]

FOLDER is where the package was installed. With the option, all the libraries must come from there.
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import streamfuse as sf

values = np.random.default_rng(0).random(100_000)
x = sf.asarray(values)
np.testing.assert_allclose(float(sf.sum(sf.exp(x[x > 0.5]))), np.exp(values[values > 0.5]).sum())
np.testing.assert_array_equal(np.asarray(sf.sort(x)), np.sort(values))

matrix = values[:90_000].reshape(300, 300) + 300 * np.eye(300)
a = sf.asarray(matrix)
np.testing.assert_allclose(np.asarray(a @ a), matrix @ matrix)
np.testing.assert_allclose(np.asarray(sf.linalg.inv(a)), np.linalg.inv(matrix), atol=1e-12)
# LAPACK's SVD joins strings, which the wheel's OpenBLAS does without libgfortran.
np.testing.assert_allclose(np.asarray(sf.linalg.svd(a)[1]), np.linalg.svdvals(matrix))

with tempfile.TemporaryDirectory() as folder:
    sf.savez(f"{folder}/saved.npz", x=x)
    np.testing.assert_array_equal(np.asarray(sf.load(f"{folder}/saved.npz")["x"]), values)

names = "streamfuse"
if "--self-contained" in sys.argv:
    names += "|openblas|gfortran|quadmath|tbb|sleef|hwy|fmt|zip|zstd|LLVM"
loaded = set(re.findall(rf"/\S*/lib(?:{names})[^/\s]*", Path("/proc/self/maps").read_text()))
assert loaded
assert all(Path(path).is_relative_to(Path(sys.argv[1]).resolve()) for path in loaded), loaded
