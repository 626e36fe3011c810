"""Records Vulkan hosts on Mesa, and checks the recordings."""
import shlex

import pytest
from recording import faults, record_shader, write

SHIFT = """\
#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Out { float result[]; };
layout(binding = 1) readonly buffer In { float source[]; };
layout(binding = 2) uniform Job { uint count; };
layout(push_constant) uniform Push { uint step; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        result[i] += source[(i + step) % count];
}
"""
REFERENCE = """\
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(binding = 0) buffer Out { float result[]; };
layout(push_constant) uniform Push { Floats source; };
void main() {
    result[gl_GlobalInvocationID.x] = 3 * source.at[gl_GlobalInvocationID.x];
}
"""


@pytest.mark.parametrize("way", ["update", "template", "push", "dynamic", "indirect"])
def test_each_way_to_bind_and_dispatch_is_followed(kcheck, way):
    words = way + " 7 spec=16 ramp={} ramp=100 uniform=100 int=1"
    record_shader(kcheck, SHIFT, words.format(99))
    assert faults(kcheck) == [("out-of-bounds", "s.comp", 10)]
    done = record_shader(kcheck, SHIFT, words.format(100), "--data")
    assert done.stdout == "1 3\n" and faults(kcheck) == []
    assert kcheck.json("app.kcheck")["files"][0]["kernels"][0]["compared"] == 1


@pytest.mark.parametrize("check, faulty, mended", [
    ("data-race", "ramp=64 same=0 uniform=64 int=1", "ramp=64 same=0 uniform=64 int=0"),
    ("uninitialized", "unset=64 ramp=64 uniform=64 int=1", "ramp=64 ramp=64 uniform=64 int=1"),
])
def test_a_planted_fault_is_caught_and_its_twin_is_quiet(kcheck, check, faulty, mended):
    record_shader(kcheck, SHIFT, f"update 4 spec=16 {faulty}", "--data")
    assert faults(kcheck) == [(check, "s.comp", 10)]
    record_shader(kcheck, SHIFT, f"update 4 spec=16 {mended}", "--data")
    assert faults(kcheck) == []


@pytest.mark.parametrize("options", [[], ["--data"]])
def test_a_buffer_address_has_its_buffers_end(kcheck, options):
    record_shader(kcheck, REFERENCE, "update 2 ramp=16 address=15", *options)
    assert faults(kcheck) == [("out-of-bounds", "s.comp", 8)]
    record_shader(kcheck, REFERENCE, "update 2 ramp=16 address=16", *options)
    assert faults(kcheck) == []


def test_an_edited_shader_is_checked_under_the_recorded_dispatch(kcheck):
    record_shader(kcheck, SHIFT, "update 7 spec=16 ramp=100 ramp=100 uniform=100 int=1")
    today = ("--recording", "app.kcheck", "s.comp")
    assert faults(kcheck, *today) == []
    write(kcheck, {"s.comp": SHIFT.replace("    if (i < count)\n", "")})
    assert faults(kcheck, *today) == [("out-of-bounds", "s.comp", 9)]


def test_ffmpeg(kcheck):
    done = kcheck("record", "--data", "-o", "app.kcheck", "--", *shlex.split(
        "ffmpeg -nostdin -v error -init_hw_device vulkan=v -filter_hw_device v "
        "-f lavfi -i testsrc=s=36x20:d=0.04 "
        "-vf format=yuv420p,hwupload,hflip_vulkan,hwdownload,format=yuv420p -f null -"))
    assert done.returncode == 0, done.stderr
    assert faults(kcheck) == []
