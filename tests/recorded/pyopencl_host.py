"""Has PyOpenCL generate and launch its own kernels: elementwise, reductions, scans and a sort."""
import numpy as np
import pyopencl as cl  # type: ignore[import]
from pyopencl import algorithm, array, clmath, clrandom

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
values = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, 5000, np.float32)
print(array.dot(values, clmath.sin(values) + 2).get(), array.max(values).get())
keys = (values * 1000).astype(np.int32)
print(array.cumsum(keys).get()[-1], algorithm.copy_if(keys, "ary[i] > 500")[1].get())
sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
print(sort(keys, key_bits=10)[0][0].get()[:3])
