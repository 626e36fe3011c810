"""Records OpenCL hosts on PoCL, and checks the recordings."""
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from recording import built, faults, record_script, write

KERNELS = """\
kernel void scale(global float *out, global const float *in) {
    size_t i = get_global_id(0);
    out[i] = 2 * in[i];
}
kernel void reverse(global float *data, local float *tile) {
    size_t i = get_local_id(0);
    tile[i] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}
kernel void rows(global float *out, int pitch) {
    out[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(0);
}
kernel void shift(global float *out, global const float *in, int n) {
    int i = get_global_id(0);
    out[i] = in[(i + 1) % n];
}
kernel void accumulate(global float *sums, global const float *in) {
    sums[get_global_id(0)] += in[get_global_id(0)];
}
kernel void gather(global float *out, global const float *in, global const int *where) {
    out[get_global_id(0)] = in[where[get_global_id(0)]];
}
"""

# The launches, what goes in their gap for the fault and for its twin, and the finding.
PLANTED = {
    "rounded-up launch": (
        "p.scale(queue, ({},), (4,), part(100), ramp(128))", 104, 100, "out-of-bounds", 3),
    "short buffer": (
        "p.scale(queue, (1 << 20,), (64,), ramp(1 << 20), part((1 << 20) - {}))",
        1, 0, "out-of-bounds", 3),
    "short local array": (
        "p.reverse(queue, (64,), (16,), ramp(64), cl.LocalMemory({}))", 60, 64, "out-of-bounds", 7),
    "wrong pitch": (
        "p.rows(queue, (16, 8), (4, 4), ramp(128), i32({}))", 8, 16, "data-race", 12),
    "aliased arguments": (
        "a = ramp(64); p.shift(queue, (64,), (8,), a, {}, i32(64))",
        "a", "ramp(64)", "data-race", 16),
    "overlapping sub-buffers": (
        "a = ramp(4096); p.scale(queue, (512,), (8,), a[0:2048], a[{0}:{0} + 2048])",
        1024, 2048, "data-race", 3),
    "read-only output": (
        "p.scale(queue, (8,), (8,), given([0] * 8, access=flags.{}), ramp(8))",
        "READ_ONLY", "WRITE_ONLY", "out-of-bounds", 3),
}
NEEDS_DATA = {
    "output that is never set": (
        "p.accumulate(queue, (64,), (8,), {}(64), ramp(64))", "unset", "ramp", "uninitialized", 19),
    "output that an earlier kernel half sets": (
        "a = unset(64); p.scale(queue, ({},), (8,), a, ramp(64))\n"
        "p.scale(queue, (64,), (8,), unset(64), a)", 32, 64, "uninitialized", 3),
    "index in the data": (
        "p.gather(queue, (4,), (4,), ramp(4), part(9), given([0, 8, {}, 1], np.int32))",
        9, 3, "out-of-bounds", 22),
}
PLANTED |= NEEDS_DATA


def record(kcheck, launches, *options, **how):
    write(kcheck, {"k.cl": KERNELS})
    return record_script(kcheck, f"p = build('k.cl')\n{launches}", *options, **how)


def stored(kcheck):
    return json.loads((kcheck.folder / "app.kcheck").read_text())


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_caught_and_its_twin_is_quiet(kcheck, name):
    launches, faulty, mended, check, line = PLANTED[name]
    options = ["--data"] if name in NEEDS_DATA else []
    record(kcheck, launches.format(faulty), *options)
    assert faults(kcheck) == [(check, "k.cl", line)]
    finding = kcheck.json("app.kcheck")["findings"][0]
    assert (finding["launch"], finding["verdict"]) == ("recorded", "confirmed")
    replayed = kcheck.json(*finding["witness"]["replay"])
    assert [(each["check"], each["line"]) for each in replayed["findings"]] == [(check, line)]
    record(kcheck, launches.format(mended), *options)
    assert faults(kcheck) == []


def test_a_corrupted_result_is_a_mismatch(kcheck):
    launch = "p.scale(queue, (64,), (8,), unset(64), ramp(64))"
    layer = {"OPENCL_LAYERS": str(built(kcheck, "libcorrupting_layer.so"))}
    record(kcheck, launch, "--data", env=os.environ | layer)
    assert faults(kcheck) == [("device-mismatch", "k.cl", 3)]
    assert "1234.5 in out[5], but this stores 10" in kcheck("app.kcheck").stdout
    record(kcheck, launch, "--data")
    report = kcheck.json("app.kcheck")
    assert report["findings"] == [] and report["files"][0]["kernels"][0]["compared"] == 1


def test_rounding_and_the_order_of_atomics_are_no_mismatch(kcheck):
    write(kcheck, {"k.cl": """\
        kernel void waves(global float *out, global const float *in) {
            float x = in[get_global_id(0)] * 0.37f + 0.1f;
            out[get_global_id(0)] = sin(x) * exp(-x / 50) + pow(x, 1.7f) * x - native_sqrt(x);
        }
        kernel void tickets(global int *out, global int *next) {
            out[get_global_id(0)] = atomic_inc(next);
        }
        """})
    record_script(kcheck, """
        p = build('k.cl')
        p.waves(queue, (512,), (64,), unset(512), ramp(512))
        p.tickets(queue, (4096,), (16,), unset(4096), given([0], np.int32))""", "--data")
    assert faults(kcheck) == []
    waves, tickets = kcheck.json("app.kcheck")["files"][0]["kernels"]
    assert waves["compared"] == 1 and "order of its atomics" in tickets["remark"]


def test_any_group_size_that_the_driver_may_choose_is_tried(kcheck):
    record(kcheck, "p.reverse(queue, (256,), None, ramp(256), cl.LocalMemory(4 * 64))")
    assert faults(kcheck) == [("out-of-bounds", "k.cl", 7)]
    record(kcheck, "p.reverse(queue, (64,), None, ramp(64), cl.LocalMemory(4 * 64))")
    assert faults(kcheck) == []


def test_a_refused_launch_is_explained(kcheck):
    record(kcheck, """try: p.scale(queue, (1 << 16,), (1 << 16,), ramp(1 << 16), ramp(1 << 16))
except cl.Error: pass""")
    assert [each["check"] for each in kcheck.json("app.kcheck")["findings"]] == ["device-limit"]


def test_a_recording_is_small_portable_and_holds_no_data(kcheck):
    done = record(kcheck, """a, b = ramp(64), given([12345.678] * 64)
for _ in range(500): p.scale(queue, (64,), (8,), a, b)
print('out'); queue.finish(); raise SystemExit(7)""", status=7)
    assert done.stdout == "out\n" and "recorded 1 launch of 1 program" in done.stderr
    text = (kcheck.folder / "app.kcheck").read_text()
    assert len(text) < 8000 and '"/' not in text and str(kcheck.folder) not in text
    assert stored(kcheck)["kcheck-recording"] == 1 and not stored(kcheck).get("data")
    (kcheck.folder / "k.cl").unlink()
    assert faults(kcheck) == []
    assert "scale, global size 64, group size 8" in kcheck("list", "launches", "app.kcheck").stdout


def test_threads_children_and_a_crash_lose_nothing(kcheck):
    record(kcheck, """import os, subprocess, sys, threading
def launch(n): cl.Kernel(p, 'scale')(cl.CommandQueue(context), (n,), (1,), ramp(n), ramp(n)).wait()
if len(sys.argv) > 1: launch(99); raise SystemExit
threads = [threading.Thread(target=launch, args=(n,)) for n in range(1, 9)]
for thread in threads: thread.start()
for thread in threads: thread.join()
subprocess.run([sys.executable, 'host.py', 'child'])
os.kill(os.getpid(), 9)""", status=137)
    sizes = sorted(launch["global_size"][0] for launch in stored(kcheck)["launches"])
    assert sizes == [*range(1, 9), 99]
    assert len(stored(kcheck)["programs"]) == 1


def test_what_cannot_be_followed_is_named(kcheck):
    record(kcheck, "open('k.bin', 'wb').write(p.binaries[0])")
    done = record(kcheck, """binary = open('k.bin', 'rb').read()
q = cl.Program(context, context.devices, [binary]).build()
q.scale(queue, (8,), (8,), ramp(8), ramp(8))""")
    assert "not recorded" in done.stderr and "binary" in done.stderr
    assert "no launch was recorded" in done.stderr
    done = kcheck("record", "-o", "none.kcheck", "--", "true")
    assert "never opened OpenCL or Vulkan" in done.stderr
    assert not (kcheck.folder / "none.kcheck").exists()


PROJECT = {
    "src/common.cl": "#define AT(i) ((i) * STEP)\n",
    "include dir/twice.h": "float twice(float x) { return 2 * x; }\n",
    "src/spread.cl": """\
        #include "twice.h"
        kernel void spread(global float *out, int n) {
            int i = get_global_id(0);
            if (i <= n)
                out[AT(i)] = twice(i);
        }
        """,
}


def test_todays_source_is_checked_with_the_recorded_options_and_preamble(kcheck):
    write(kcheck, PROJECT)
    os.symlink("include dir", kcheck.folder / "inc")
    record_script(kcheck, """
        import os
        p = build('src/common.cl', 'src/spread.cl', options=f'-DSTEP=2 -I {os.getcwd()}/inc')
        p.spread(queue, (16,), (8,), part(20), i32(10))""")
    today = ("--recording", "app.kcheck", "src")
    assert faults(kcheck) == faults(kcheck, *today) == [("out-of-bounds", "src/spread.cl", 5)]
    mended = "// Spreads.\n" + PROJECT["src/spread.cl"].replace("<=", "<")
    write(kcheck, {"src/spread.cl": mended, ".kcheck.yaml": "recording: app.kcheck\n"})
    assert faults(kcheck, "src") == []
    assert faults(kcheck) == [("out-of-bounds", "src/spread.cl", 5)]
    unsaved = kcheck.json("-", "--stdin-filename", "src/spread.cl", input=mended.replace("<", "<="))
    assert [(each["line"], each["launch"]) for each in unsaved["findings"]] == [(6, "recorded")]
    write(kcheck, {"src/spread.cl": mended.replace("int n", "int extra, int n")})
    assert "its parameters have changed" in kcheck("src").stdout + kcheck("src").stderr


def test_findings_point_into_the_hosts_own_strings(kcheck):
    record_script(kcheck, """
        p = cl.Program(context, '''
        kernel void fill(global float *out) {
            out[get_global_id(0) + 1] = 1;
        }''').build()
        p.fill(queue, (8,), (8,), part(8))""")
    line = (kcheck.folder / "host.py").read_text().split("+ 1] = 1")[0].count("\n") + 1
    assert faults(kcheck) == [("out-of-bounds", "host.py", line)]


def test_units_that_are_linked_and_images_are_followed(kcheck):
    write(kcheck, {"a.cl": "int place(int i) { return i + SKIP; }\n", "b.cl": """\
        int place(int i);
        kernel void copy(global float4 *out, read_only image2d_t in, sampler_t how) {
            int i = get_global_id(0);
            out[place(i)] = read_imagef(in, how, (int2)(i + 1, 0));
        }
        """})
    script = """
        units = [cl.Program(context, open(name).read()).compile('-DSKIP={}')
                 for name in ('a.cl', 'b.cl')]
        image = cl.image_from_array(context, np.arange(64, dtype=np.float32).reshape(2, 8, 4), 4)
        how = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
        cl.link_program(context, units).copy(queue, (8,), (8,), part(32), image, how)"""
    record_script(kcheck, script.format(1))
    assert faults(kcheck) == [("out-of-bounds", "b.cl", 4)]
    record_script(kcheck, script.format(0), "--data")
    assert faults(kcheck) == []
    assert "out[7] = (28, 29, 30, 31)" in kcheck("run", "app.kcheck").stdout


DAMAGE = [
    (lambda text: text[:len(text) // 2], "is damaged"),
    (lambda text: text.replace(b'"kcheck-recording": 1', b'"kcheck-recording": 9'), "version 9"),
    (lambda text: text.replace(b'"size": 256', b'"size": -4'), "is damaged"),
    (lambda text: text[:-1] + b"?", "checksum"),
    (lambda text: b"kernel void k() {}", "is no recording"),
]


def test_a_damaged_recording_gets_a_clear_error(kcheck):
    record(kcheck, "p.scale(queue, (64,), (8,), unset(64), ramp(64))", "--data")
    whole = (kcheck.folder / "app.kcheck").read_bytes()
    for damage, words in DAMAGE:
        (kcheck.folder / "app.kcheck").write_bytes(damage(whole))
        done = kcheck("app.kcheck")
        assert done.returncode == 2 and words in done.stderr, done.stderr


def test_a_recording_cannot_make_kcheck_read_a_file(kcheck):
    record(kcheck, "p.scale(queue, (64,), (8,), unset(64), ramp(64))")
    write(kcheck, {"secret.h": "#error the secret\n"})
    recording = stored(kcheck)
    recording["texts"][0].insert(0, f'#include "{kcheck.folder}/secret.h"')
    write(kcheck, {"app.kcheck": json.dumps(recording)})
    done = kcheck("app.kcheck")
    assert "not found" in done.stdout and "the secret" not in done.stdout + done.stderr


def test_ffmpeg(kcheck):
    done = kcheck("record", "--data", "-o", "app.kcheck", "--", *shlex.split(
        "ffmpeg -nostdin -v error -init_hw_device opencl=o -filter_hw_device o "
        "-f lavfi -i testsrc=s=36x20:d=0.04 "
        "-vf format=yuv420p,hwupload,avgblur_opencl,hwdownload,format=yuv420p -f null -"))
    assert done.returncode == 0, done.stderr
    assert faults(kcheck) == []
    assert all(kernel["compared"] for kernel in kcheck.json("app.kcheck")["files"][0]["kernels"])


@pytest.mark.parametrize("name, file, line",
                         [("opencl-1", "host.py", 6), ("vulkan-1", "s.comp", 6)])
def test_recordings_of_version_1_still_open(kcheck, name, file, line):
    shutil.copy(Path(__file__).parent / "stored" / f"{name}.kcheck", kcheck.folder / "app.kcheck")
    assert faults(kcheck) == [("out-of-bounds", file, line)]
