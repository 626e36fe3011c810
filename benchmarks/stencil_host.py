"""Launches kernels/stencil.cl once, on a grid of 1920 by 1080."""
from pathlib import Path

import numpy as np
import pyopencl as cl  # type: ignore[import]

WIDTH, HEIGHT = 1920, 1080

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = (Path(__file__).parent / "kernels" / "stencil.cl").read_text()
cells = np.arange(WIDTH * HEIGHT, dtype=np.float32)
before, after = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=cells) for _ in range(2))
cl.Program(context, source).build().stencil(queue, (WIDTH, HEIGHT), (16, 8), before, after,
                                            np.int32(WIDTH), np.int32(HEIGHT))
cl.enqueue_copy(queue, cells, after)
