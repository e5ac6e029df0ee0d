"""CuPy's wheel agrees with NumPy, and what needs AMD's machine code raises an error."""

import cupy
import numpy
from cupy.testing import assert_allclose

host = numpy.random.default_rng(1).random((67, 130), dtype=numpy.float32)
device = cupy.asarray(host)

assert_allclose(cupy.exp(device) * 2 + device[::-1], numpy.exp(host) * 2 + host[::-1], rtol=1e-5)
assert_allclose(device.sum(axis=0), host.sum(axis=0), rtol=1e-5)
assert_allclose(device.sum(), host.sum(), rtol=1e-5)
assert int(device.argmax()) == host.argmax()
assert_allclose(device.cumsum(axis=1), host.cumsum(axis=1), rtol=1e-5)
for kind in (numpy.float16, numpy.float32, numpy.float64, numpy.complex64):
    assert_allclose(device.astype(kind) @ device.T.astype(kind), host @ host.T, rtol=2e-3)
assert_allclose(device.reshape(67, 13, 10) @ device.reshape(67, 10, 13), host.reshape(67, 13, 10) @ host.reshape(67, 10, 13), rtol=1e-5)
for name in ("fft", "ifft2", "rfft", "irfft", "rfft2"):
    assert_allclose(getattr(cupy.fft, name)(device), getattr(numpy.fft, name)(host), atol=2e-3)

uniform = cupy.random.rand(100_000)
assert abs(float(uniform.mean()) - 0.5) < 0.01 and 0 <= float(uniform.min()) and float(uniform.max()) < 1
assert abs(float(cupy.random.randn(100_000).std()) - 1) < 0.02

for refused in (lambda: cupy.sort(device), lambda: cupy.random.default_rng().random(8)):
    try:
        refused().get()
    except RuntimeError as error:
        print("refused:", error)
    else:
        raise AssertionError("AMD's machine code cannot have run")
