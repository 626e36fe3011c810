"""The real programs that are recorded, by name."""
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.paths import ROOT

Command = list[str]

OPENCL_FILTERS = {
    "avgblur": "", "boxblur": "", "convolution": "", "deshake": "", "dilation": "", "erosion": "",
    "nlmeans": "=r=5", "prewitt": "", "roberts": "", "sobel": "", "transpose": "", "unsharp": "",
    "colorkey": "", "pad": "=120:90", "overlay": "", "xfade": "=duration=0.08",
}
VULKAN_FILTERS = {
    "avgblur": "", "chromaber": "=2:2", "flip": "", "gblur": "", "hflip": "", "scale": "=60:50",
    "transpose": "", "vflip": "", "blend": "=all_mode=multiply", "overlay": "",
}
TWO_INPUTS = ("overlay", "xfade", "blend")
NEED_RGBA = ("colorkey", "pad")
CLBLAST_ROUTINES = ("xamax xasum xaxpy xcopy xdot xnrm2 xscal xswap xhad xgemv xger xsymv xtrsv "
                    "xgemm xsyrk xtrsm xomatcopy xim2col").split()


def ffmpeg(api: str, name: str, options: str) -> Command:
    pixels = "rgba" if name in NEED_RGBA else "yuv420p"
    upload = f"testsrc=s=100x76:d=0.08,format={pixels},hwupload"
    inputs = f"{upload}[a];{upload}[b];[a][b]" if name in TWO_INPUTS else f"{upload},"
    graph = f"{inputs}{name}_{api}{options},hwdownload,format={pixels}"
    return shlex.split(f"ffmpeg -nostdin -v error -init_hw_device {api}=d -filter_hw_device d "
                       f"-filter_complex '{graph}' -f null -")


def vkfft(folder: Path) -> Command:
    program = folder / "vkfft_host"
    if not program.exists():
        subprocess.run(["cc", ROOT / "tests/recorded/vkfft_host.c", "-o", program, "-w",
                        "-lOpenCL", "-lm"], check=True)
    return [str(program)]


def commands(folder: Path) -> dict[str, Command]:
    found = {f"ffmpeg-{api}-{name}": ffmpeg(api, name, options)
             for api, filters in (("opencl", OPENCL_FILTERS), ("vulkan", VULKAN_FILTERS))
             for name, options in filters.items()}
    found |= {f"clblast-{name}": [f"clblast_test_{name}"] for name in CLBLAST_ROUTINES}
    found["pyopencl"] = [sys.executable, str(ROOT / "tests/recorded/pyopencl_host.py")]
    found["vkfft"] = vkfft(folder)
    return found
