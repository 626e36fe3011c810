"""Vulkan Profiles files, and device reports as they are really saved."""
import json

import pytest


def facts(kcheck, path):
    """Each target's facts, from `kcheck list targets`."""
    done = kcheck("list", "targets", "--target", path)
    assert done.returncode == 0, done.stderr
    targets = {}
    for line in done.stdout.splitlines():
        if line.startswith("    ") and len(line.split()) > 1:
            targets[next(reversed(targets))][line.split()[0]] = line.split()[1]
        elif line and not line.startswith(" "):
            targets[line.split(":")[0]] = {}
    return targets


def capabilities(memory=None, operations=(), **features):
    return {"features": {"VkPhysicalDeviceFeatures": features},
            "properties": {
                "VkPhysicalDeviceProperties": {"limits": {"maxComputeSharedMemorySize": memory}},
                "VkPhysicalDeviceVulkan11Properties": {"subgroupSupportedOperations": [
                    f"VK_SUBGROUP_FEATURE_{name}_BIT" for name in operations]}}}


def write_profiles(kcheck, name, sets, profiles):
    for profile in profiles.values():
        profile.setdefault("api-version", "1.1.0")
    (kcheck.folder / name).write_text(json.dumps({"capabilities": sets, "profiles": profiles}))


def test_a_profile_has_all_that_it_requires(kcheck):
    write_profiles(kcheck, "old one.json",
                   {"base": capabilities(20000, ["VOTE"], shaderInt16=True)},
                   {"OLD": {"capabilities": ["base"]}})
    (kcheck.folder / "broken.json").write_text("{")
    write_profiles(kcheck, "new.json", {
        "base": capabilities(18000, ["QUAD"]),
        "one": capabilities(30000, shaderInt64=True, shaderFloat64=True),
        "other": capabilities(40000, shaderInt64=True),
        "extra": capabilities(shaderInt8=True),
    }, {
        "NEW": {"profiles": ["MIDDLE"], "capabilities": [["one", "other"]], "optionals": ["extra"],
                "api-version": "1.3.0"},
        "MIDDLE": {"profiles": ["OLD"], "capabilities": ["base"]},
    })
    found = facts(kcheck, "new.json")
    keys = ["local-memory", "int16", "subgroup-vote", "subgroup-quad", "int64", "fp64", "int8",
            "buffer-references", "push-constants"]
    assert [found["NEW"][key] for key in keys] == "30000 yes yes yes yes no no yes 128".split()
    assert [found["MIDDLE"][key] for key in keys] == "20000 yes yes yes no no no no 128".split()


@pytest.mark.parametrize("profile, complaint", [
    ({"profiles": ["GONE"], "capabilities": []}, "requires 'GONE': put the file"),
    ({"profiles": ["P"], "capabilities": []}, "requires itself"),
    ({"capabilities": ["gone"]}, "capabilities 'gone'"),
    ({"capabilities": "set"}, "profiles.P.capabilities must be a list"),
])
def test_a_profile_that_is_not_whole_is_refused(kcheck, profile, complaint):
    write_profiles(kcheck, "p.json", {}, {"P": profile})
    done = kcheck("list", "targets", "--target", "p.json")
    assert done.returncode == 2 and complaint in done.stderr


FIRST_FEATURES = """fp64 int64 int64-atomics int64-local-atomics fp16 int8 int16 storage8 storage16
    images image3d-writes read-write-images subgroups subgroup-arithmetic subgroup-ballot
    subgroup-shuffle subgroup-clustered work-group-functions float-atomic-add float-atomic-min-max
    counts-constant-variables translates-to-metal ptx bug-cvta-const bug-vector-call""".split()
FIRST_LIMITS = """language-version local-memory group-size group-size-x group-size-y group-size-z
    subgroup-min subgroup-max constant-size constant-total constant-arguments argument-bytes
    push-constants storage-buffers uniform-buffers storage-images sampled-images storage-bindings
    descriptor-sets""".split()


def test_a_profile_with_only_the_first_facts_opens_whole(kcheck):
    stated = dict.fromkeys(FIRST_FEATURES, True) | dict.fromkeys(FIRST_LIMITS, 128)
    (kcheck.folder / "t.json").write_text(json.dumps({"kcheck-profile": 1, "opencl": stated}))
    (found,) = facts(kcheck, "t.json").values()
    assert found == dict.fromkeys(FIRST_FEATURES, "yes") | dict.fromkeys(FIRST_LIMITS, "128")


def vulkaninfo(size, flag):
    return {"capabilities": {"device": capabilities(size, shaderFloat64=flag)},
            "profiles": {"P": {"capabilities": ["device"]}}}


def clinfo(size, flag):
    device = {"CL_DEVICE_NAME": "Carte \xe9", "CL_DEVICE_EXTENSIONS": "",
              "CL_DEVICE_LOCAL_MEM_SIZE": size, "CL_DEVICE_IMAGE_SUPPORT": flag}
    return {"platforms": [], "devices": [{"online": [device]}]}


@pytest.mark.parametrize("tool", [vulkaninfo, clinfo])
def test_a_report_is_read_whole_or_refused(kcheck, tool):
    def save(size, flag, encoding="utf-8"):
        text = json.dumps(tool(size, flag), ensure_ascii=False)
        (kcheck.folder / "r.json").write_text(text, encoding)
        return "r.json"

    (clean,) = facts(kcheck, save(4096, True)).values()
    assert clean["local-memory"] == "4096"
    for saved in [("4096", "true"), ("0x1000", 1), (4096, True, "utf-8-sig"),
                  (4096, True, "latin-1")]:
        assert list(facts(kcheck, save(*saved)).values()) == [clean]
    for saved, complaint in [(("4 KiB", True), "must be a whole number"),
                             ((4096, "maybe"), "must be true or false"),
                             ((4096, True, "utf-16"), "UTF-16")]:
        done = kcheck("list", "targets", "--target", save(*saved))
        assert done.returncode == 2 and complaint in done.stderr
