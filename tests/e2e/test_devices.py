"""What a source needs of a device, and what a device's macros make of the source."""
import json

import pytest

HEAD = "layout(local_size_x = 64) in;\n"
OUT = "layout(std430, binding = 0) buffer Out { float o[]; };\n"
ITEM = "gl_GlobalInvocationID.x"


def report(kcheck, name, text, *options):
    (kcheck.folder / name).write_text(text)
    return kcheck.json(name, *options)


def messages(result, check):
    return [f["message"] for f in result["findings"] if f["check"] == check]


def serious(result):
    return [(f["check"], f.get("targets")) for f in result["findings"] if f["severity"] != "note"]


@pytest.mark.parametrize("version, declaration, api", [
    ("430", "layout(push_constant) uniform P { float p; };", "vulkan"),
    ("310 es", "layout(set = 1, binding = 0) uniform P { float p; };", "vulkan"),
    ("430", "layout(constant_id = 0) const uint K = 4;", "vulkan"),
    ("430", "layout(binding = 1) uniform texture2D picture;", "vulkan"),
    ("430", "#define PUSHED push_constant\nlayout(PUSHED) uniform P { float p; };", "vulkan"),
    ("430", "#ifndef VULKAN\n#error not for OpenGL\n#endif", "vulkan"),
    ("450", "layout(push_constant) uniform P { float p; };\nuniform float loose;", "vulkan"),
    ("430", "// layout(push_constant)\n#ifdef VULKAN\nlayout(set = 1) uniform;\n#endif", "opengl"),
    ("430", "uniform sampler2D picture;\nuniform float set;", "opengl"),
    ("450", "const int set = 1;\nlayout(binding = set) uniform sampler2D s;\nuniform float x;",
     "opengl"),
    ("460", "layout(constant_id = 0) const uint K = 4;\nuniform float loose;", "opengl"),
])
def test_the_declarations_choose_the_api(kcheck, version, declaration, api):
    text = f"#version {version}\n{HEAD}{OUT}{declaration}\nvoid main() {{ o[{ITEM}] = 1.0; }}"
    (file,) = report(kcheck, "s.comp", text, "--no-run")["files"]
    assert (file["api"], file["compiled"]) == (api, True)


def shared_blocks(large, between):
    return f"""#version 450
#extension GL_EXT_shared_memory_block : require
{HEAD}{OUT}
shared Words {{ uint words[3072]; }};
shared Floats {{ float floats[{large}]; }} view;
void main() {{
    uint me = gl_LocalInvocationID.x;
    words[me] = floatBitsToUint(float(me));
    view.floats[{large} - 1 - me] = 0.0;
    {between}
    o[{ITEM}] = view.floats[63u - me];
}}"""


def test_shared_blocks_overlap_in_a_run(kcheck):
    (kcheck.folder / "s.comp").write_text(shared_blocks(4096, "barrier();"))
    done = kcheck("run", "s.comp", "--global-size", 64, "--buffer", "o=64", "--target", "nvidia")
    assert done.returncode == 0
    assert "o[0] = 63\n  o[1] = 62\n" in done.stdout
    racing = report(kcheck, "s.comp", shared_blocks(4096, ""))
    assert ("data-race", None) in serious(racing)


def test_shared_blocks_take_the_room_of_the_largest(kcheck):
    fits = report(kcheck, "s.comp", shared_blocks(12288, "barrier();"), "--target", "nvidia")
    assert fits["findings"] == []
    over = report(kcheck, "s.comp", shared_blocks(12289, "barrier();"), "--target", "nvidia")
    assert "49156 bytes" in messages(over, "device-limit")[0]


@pytest.mark.parametrize("extension, declaration, value, need", [
    ("KHR_shader_subgroup_vote", "", "float(subgroupAny(o[i] > 0.0))", "subgroup votes"),
    ("KHR_shader_subgroup_quad", "", "subgroupQuadBroadcast(o[i], 1)", "quad operations"),
    ("EXT_buffer_reference", "layout(buffer_reference) buffer R { float x; };"
     "layout(push_constant) uniform P { R r; };", "r.x", "buffer references"),
    *[("EXT_scalar_block_layout", f"layout(scalar, binding = 1) buffer S {{ {members} }};",
       "v[i].x", need) for members, need in [
          ("vec3 v[];", "scalar block layout"),
          ("float first; vec2 v[];", "scalar block layout"),
          ("vec3 a; vec2 straddles; vec3 b; vec4 v[];", "scalar block layout"),
          ("float first; vec3 after; vec4 v[];", None)]],
])
def test_vulkan_does_not_guarantee(kcheck, extension, declaration, value, need):
    text = (f"#version 450\n#extension GL_{extension} : require\n{HEAD}{OUT}{declaration}\n"
            f"void main() {{ uint i = {ITEM}; o[i] = {value}; }}")
    found = report(kcheck, "s.comp", text, "--no-run", "--target", "vulkan-minimum,nvidia,amd")
    expected = [f"this needs {need}, which vulkan-minimum lacks"] if need else []
    assert messages(found, "unsupported-feature") == expected


def short_array_if(condition):
    return f"""#if {condition}
#define N 8
#else
#define N 16
#endif
kernel void k(global int *o) {{
    int a[N];
    for (int i = 0; i < 16; i++) a[i] = i;
    o[get_global_id(0)] = a[get_global_id(0) & 7];
}}"""


@pytest.mark.parametrize("condition, targets", [
    ("__OPENCL_VERSION__ >= 300", ["intel", "nvidia"]),
    ("__OPENCL_VERSION__ == 200", ["amd"]),
    ("defined(cl_nv_pragma_unroll)", ["nvidia"]),
    ("defined(cl_amd_media_ops)", ["amd"]),
    ("defined(cl_intel_subgroups)", ["intel"]),
    ("defined(cl_APPLE_gl_sharing) || defined(cl_arm_integer_dot_product_int8)", ["apple"]),
])
def test_a_target_has_its_own_macros_named_or_not(kcheck, condition, targets):
    ((check, named),) = serious(report(kcheck, "k.cl", short_array_if(condition)))
    assert (check, sorted(named)) == ("out-of-bounds", targets)
    for target in ("nvidia", "amd", "intel", "apple"):
        assert bool(serious(kcheck.json("k.cl", "--target", target))) == (target in targets)


def test_the_user_and_the_source_keep_their_macros(kcheck):
    text = short_array_if("defined(cl_nv_pragma_unroll)")
    assert serious(report(kcheck, "k.cl", text, "--target", "amd", "-Dcl_nv_pragma_unroll"))
    assert not serious(kcheck.json("k.cl", "--target", "nvidia", "-Ucl_nv_pragma_unroll"))
    own = "#define cl_small\n" + short_array_if("defined(cl_small)")
    assert serious(report(kcheck, "k.cl", own, "--target", "amd"))


def test_a_feature_added_to_a_profile_brings_its_macro(kcheck):
    profile = {"kcheck-profile": 1, "extends": "opencl-full", "opencl": {"fp16": True}}
    (kcheck.folder / "t.json").write_text(json.dumps(profile))
    text = short_array_if("defined(cl_khr_fp16)")
    assert serious(report(kcheck, "k.cl", text, "--target", "t.json"))
    assert not serious(kcheck.json("k.cl", "--target", "opencl-full"))


def test_code_for_an_unknown_builtin_gives_way_and_is_named(kcheck):
    result = report(kcheck, "k.cl", """kernel void k(global int *o) {
#ifdef cl_qcom_reqd_sub_group_size
    int x = 1;
#endif
#ifdef cl_qcom_bitreverse
    x = qcom_bitreverse(x);
#endif
    o[get_global_id(0)] = x;
}""", "--target", "adreno")
    (kernel,) = result["files"][0]["kernels"]
    assert result["findings"] == [] and kernel["ran"]
    assert "without cl_qcom_bitreverse, as line 6" in kernel["remark"]


def test_code_for_a_khronos_extension_stands_in_for_a_vendors(kcheck):
    result = report(kcheck, "k.cl", """#ifdef cl_khr_subgroup_shuffle
#define SWAP(x) sub_group_shuffle_xor(x, 1)
#elif defined(cl_qcom_subgroup_shuffle)
#define SWAP(x) qcom_sub_group_shuffle_xor(x, 1)
#endif
#ifdef SWAP
kernel void k(global int *o) { o[get_global_id(0)] = SWAP(o[get_global_id(0)]); }
#endif""", "--target", "adreno", "-cl-std=CL2.0")
    (file,) = result["files"]
    assert file["kernels"][0]["ran"] and "removed_kernels" not in file


def test_a_branch_that_cannot_run_does_not_stop_the_others(kcheck):
    (kcheck.folder / "k.cl").write_text("""kernel void k(global uint *o) {
#ifdef cl_amd_media_ops2
    o[get_global_id(0)] = amd_bfe(o[get_global_id(0)], 1u, 2u);
#else
    o[get_global_id(0)] = 7;
#endif
}""")
    assert kcheck("run", "k.cl", "--global-size", 1).returncode == 0
    assert "for amd, kcheck cannot run" in kcheck.json("k.cl")["files"][0]["kernels"][0]["remark"]


@pytest.mark.parametrize("body, need", [
    ("static global int seen; seen = 1;", "program-scope __global variables"),
    ("int *any = (global int *)a; *any = 1;", "the generic address space"),
    ("atomic_fetch_add(a, 1);", "sequentially consistent atomics"),
    ("atomic_store_explicit(a, 1, memory_order_release, memory_scope_work_group);",
     "atomics that acquire or release"),
    ("atomic_store_explicit(a, 1, memory_order_relaxed, memory_scope_device);",
     "atomics of device scope"),
    ("atomic_store_explicit(a, 1, memory_order_relaxed, memory_scope_all_svm_devices);",
     "atomics across devices"),
    ("atomic_store_explicit(a, 1, memory_order_relaxed, memory_scope_work_group);", None),
    ("atomic_inc((volatile global int *)a);", None),
    ("#ifdef __opencl_c_atomic_order_seq_cst\natomic_fetch_add(a, 1);\n#endif", None),
])
def test_the_optional_parts_of_opencl_3(kcheck, body, need):
    text = f"kernel void k(global atomic_int *a) {{\n{body}\n}}"
    found = messages(report(kcheck, "k.cl", text, "-cl-std=CL3.0", "--target", "nvidia,intel",
                            "--no-run"), "unsupported-feature")
    assert f"this needs {need}, which nvidia lacks" in found if need else found == []


def test_one_targets_limit_does_not_hide_anothers(kcheck):
    text = "kernel __attribute__((reqd_work_group_size(1, 1, 512))) void k(global int *o) {}"
    found = report(kcheck, "k.cl", text, "--target", "amd,nvidia", "--no-run")["findings"]
    assert {target for finding in found for target in finding["targets"]} == {"amd", "nvidia"}
    images = ", ".join(f"write_only image2d_t i{n}" for n in range(9))
    found = report(kcheck, "k.cl", f"kernel void k({images}) {{}}", "--target",
                   "apple,opencl-embedded", "--no-run")
    assert serious(found) == [("device-limit", ["apple"])]


@pytest.mark.parametrize("targets", ["apple", "apple,nvidia"])
def test_the_matrix_names_a_kernel_that_macros_remove(kcheck, targets):
    text = ("#ifdef cl_khr_fp64\n"
            "kernel void wide(global double *o) { o[get_global_id(0)] = 1; }\n#endif")
    (row,) = report(kcheck, "k.cl", text, "--matrix", "--target", targets)["matrix"]
    assert (row["kernel"], row["removed_for"]) == ("wide", ["apple"])
    table = kcheck("k.cl", "--matrix", "--target", targets).stdout
    assert "absent(1)" in table and "macros remove this kernel" in table
    assert kcheck("run", "k.cl", "--kernel", "wide", "--global-size", 1).returncode == 0
