"""`kcheck layout`, and the C that it prints, against offsets worked out from the layout rules."""
import re
import subprocess

import pytest

SHADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
struct Item { float weight[2]; vec3 place; bool alive; };
layout(std140, binding = 0) uniform Tuning {
    float gain;
    mat3 turn;
    layout(row_major) mat2x3 skew;
    Item first;
    double register;
} tuning;
layout(std430, binding = 1) buffer Items { uint count; Item item[]; };
layout(std430, binding = 2) buffer Cloud { vec3 spot[]; } cloud[2];
layout(push_constant) uniform Job { layout(offset = 8) float16_t scale; int8_t grid[2][3]; };
void main() { item[count].place = cloud[1].spot[0] * tuning.turn * float(scale); }
"""

KERNEL = """
typedef struct { char tag; float3 place; short pair[2]; } Body;
typedef struct __attribute__((packed)) { uchar kind; uint length; } Header;
typedef struct { Body body[2]; ulong id; union { int whole; float part; } either; } Cluster;
__kernel void first(__global Cluster *clusters, __constant Header *header, __global uchar3 *rgb)
{
    clusters[header->length].id = rgb[0].x;
}
__kernel void second(__global Body *bodies) { bodies[0].tag = 1; }
"""

SHADER_FACTS = [
    "offsetof(Tuning, turn) == 16", "offsetof(Tuning, skew) == 64",
    "offsetof(Tuning, first.place) == 144", "offsetof(Tuning, first.alive) == 156",
    "offsetof(Tuning, register_) == 160", "offsetof(Items, item) == 16",
    "sizeof(((Items *)0)->item[0]) == 32", "sizeof(Cloud_element) == 16",
    "offsetof(Job, scale) == 8", "offsetof(Job, grid[1][0]) == 13",
]

KERNEL_FACTS = [
    "offsetof(Body, place) == 16", "offsetof(Body, pair) == 32", "sizeof(Body) == 48",
    "offsetof(Header, length) == 1", "sizeof(Header) == 5", "offsetof(Cluster, id) == 96",
    "sizeof(Cluster) == 112", "sizeof(first_rgb_element) == 4",
]


def layout(kcheck, name, text, *options):
    (kcheck.folder / name).write_text(text)
    done = kcheck("layout", name, *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compiles(header, facts, language):
    text = header + "".join(f'static_assert({fact}, "");\n' for fact in facts)
    done = subprocess.run(["cc", "-x", language, "-fsyntax-only", "-Wall", "-Werror", "-"],
                          input=text, capture_output=True, text=True)
    return done.stderr if done.returncode else True


def test_a_shaders_blocks_show_strides_and_padding(kcheck):
    text = re.sub(" +", " ", layout(kcheck, "s.comp", SHADER))
    assert "buffer Items, set 0, binding 1, std430: 16 bytes, and 32 for each element" in text
    assert " 4 12 (padding)\n 16 48 mat3 turn: column stride 16 (4 of padding)" in text
    assert "float weight[2]: stride 16 (12 of padding)" in text
    assert "float weight[2]: stride 4\n" in text
    assert text.count("buffer Cloud") == 1


def test_a_kernels_structs_are_printed_once(kcheck):
    text = re.sub(" +", " ", layout(kcheck, "k.cl", KERNEL))
    assert text.count("struct Body: 48 bytes") == 1
    assert " 16 12 float3 place\n 28 4 (padding)" in text
    assert "__global uchar3 rgb[]: stride 4 (1 of padding)" in text


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("name, text, facts", [("s.comp", SHADER, SHADER_FACTS),
                                               ("k.cl", KERNEL, KERNEL_FACTS)], ids=["glsl", "cl"])
def test_the_c_compiles_and_has_the_right_offsets(kcheck, name, text, facts, language):
    assert compiles(layout(kcheck, name, text, "--c"), facts, language) is True


def test_the_assertions_catch_a_changed_declaration(kcheck):
    header = layout(kcheck, "k.cl", KERNEL, "--c")
    assert "static assertion failed" in compiles(header.replace("place[3]", "place[4]"), [], "c")


def test_a_layout_that_the_driver_chooses_is_marked(kcheck):
    shader = "#version 430\nlayout(local_size_x = 1) in;\nbuffer B { float b[]; };\nvoid main() {}"
    assert "the driver may choose" in layout(kcheck, "s.comp", shader)


def test_padding_that_clang_spells_out_is_no_member(kcheck, tmp_path):
    (tmp_path / "k.cl").write_text("""
        typedef struct { float4 place; float mass; } Body;
        typedef union { char bytes[7]; int whole; } Word;
        kernel void k(Body body, global Body *out, global Word *word) {
            out[word->whole] = body;
        }""")
    table = re.sub(" +", " ", kcheck("layout", "k.cl").stdout)
    assert " 20 12 (padding)" in table
    assert " 0 4 int whole" in table
    done = kcheck("run", "k.cl", "--global-size", 1, "--arg", "body=1,2,3,4,5", "--buffer", "out=1",
                  "--buffer", "word=1:0", "--print", "out")
    assert "mass = 5}" in done.stdout


def test_json_tells_two_layouts_of_one_struct_apart(kcheck, tmp_path):
    (tmp_path / "s.comp").write_text("""#version 450
        struct Cell { float v[2]; };
        layout(set = 1, binding = 2, std140) uniform U { Cell cell; layout(row_major) mat2 m; };
        layout(set = 0, binding = 0, std430) buffer B { uint count; Cell cells[]; };
        void main() { cells[count].v[0] = cell.v[1] + m[0][0]; }""")
    layout = kcheck.json("layout", "s.comp")["layout"]
    storage, uniform = sorted(layout["blocks"], key=lambda block: block["name"])
    assert [storage[key] for key in ("kind", "packing", "size", "element_stride")] == \
        ["buffer", "std430", 4, 8]
    assert [uniform[key] for key in ("set", "binding", "size")] == [1, 2, 64]
    assert storage["members"][1]["dimensions"] == [{"count": None, "stride": 8}]
    assert uniform["members"][1] == {"name": "m", "type": "mat2", "dimensions": [], "offset": 32,
                                     "size": 32, "matrix_stride": 16, "row_major": True}
    assert [layout["structs"][member["struct"]]["members"][0]["dimensions"][0]["stride"]
            for member in (storage["members"][1], uniform["members"][0])] == [4, 16]


def test_json_gives_a_struct_once_for_all_kernels(kcheck, tmp_path):
    (tmp_path / "k.cl").write_text("""typedef struct { char tag; float3 at; } Point;
        kernel void a(global Point *p) { p->tag = 1; }
        kernel void b(int n, constant Point *q, global int *o) { *o = q[n].tag; }""")
    layout = kcheck.json("layout", "k.cl")["layout"]
    [point] = layout["structs"]
    assert [(m["name"], m["offset"], m["size"]) for m in point["members"]] == \
        [("tag", 0, 1), ("at", 16, 12)]
    assert layout["kernels"][1]["buffers"][0] == {
        "name": "q", "type": "Point", "dimensions": [{"count": None, "stride": 32}], "struct": 0,
        "space": "__constant", "parameter": 1}


@pytest.mark.parametrize("members, fits", [
    ("float mass; char gap[12]; float at[3]; int id; struct { float a, b; } pairs[2];", True),
    ("float mass; float at[3]; int id; struct { float a, b; } pairs[2];", False),
    ("float mass; char gap[12]; float at[3]; int id; struct { float b, a; } pairs[2];", False),
    ("float mass; char gap[12]; float at[3]; int id; struct { float a, b; } pairs[2]; int more;",
     False),
])
def test_the_hosts_own_struct_is_asserted_against(kcheck, members, fits):
    (kcheck.folder / "s.comp").write_text("""#version 450
        struct Pair { float a, b; };
        struct Body { float mass; vec3 at; int id; Pair pairs[2]; };
        layout(std430, binding = 0) buffer Bodies { Body bodies[]; };
        void main() { bodies[gl_GlobalInvocationID.x].mass = 1; }""")
    assertions = kcheck("layout", "s.comp", "--against", "Body=struct body").stdout
    done = subprocess.run(["cc", "-fsyntax-only", "-xc", "-"], text=True, capture_output=True,
                          input=f"struct body {{ {members} }};\n{assertions}")
    assert (done.returncode == 0) == fits and ("static assertion failed" in done.stderr) != fits
    assert kcheck("layout", "s.comp", "--against", "Nobody").returncode == 2
