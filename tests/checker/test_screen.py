"""The screen against the exact checker, on seeded kernels with and without bugs. Both must say and store the same."""

import os
import re
import struct
import subprocess
import sys
import unittest
from pathlib import Path
from random import Random

sys.path.append(str(Path(__file__).resolve().parent.parent / "kernels"))

GROUP, ITEMS, WORDS = 32, 96, 192
SEEDS = range(int(os.environ.get("SCREEN_FIRST", 0)), int(os.environ.get("SCREEN_END", 90)))
OWN = {"g": ["id", "id", f"id + {ITEMS}"], "fresh": ["id"], "l": ["me"], "p": ["0", "1", "me & 1"]}
OTHERS = {
    "g": ["id ^ 1", "id / 2", "0", f"(id + {GROUP}) % {ITEMS}", "id * 2", "id * 2 + 2", "id - 1", "(id * 7) % 96",
          "id - me", "id + 97"],
    "fresh": ["id ^ 1", f"id + {ITEMS}", "id - me"],
    "l": [f"{GROUP - 1} - me", "me + 1", "me / 2", "3", "me ^ 16"],
    "p": ["2", "me & 3", "me % 5"],
}


def statement(random, daring):
    def place(space):
        return f"{space}[{random.choice((OTHERS if random.random() < daring else OWN)[space])}]"

    def barrier():
        fence = random.choice(["CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", *["3"] * 4])
        return f"barrier({fence});"

    space = random.choice(["g", "g", "l", "l", "p", "fresh"])
    condition = random.choice(["me < 16", "me & 1", "id == 40", "x & 2", "id < 32"])
    return random.choice([
        f"x += {place(space)};", f"{place(space)} = x + id;", f"if ({condition}) {place(space)} = x ^ 5;",
        f"if ({condition}) x ^= {place(space)};", barrier(),
        f"{barrier()} x += l[{random.choice(OTHERS['l'])} & 31]; {barrier()}",
        f"{barrier()} x += g[id ^ 3]; {barrier()}",
        f"atomic_add(&{place('g') if random.random() < daring else 'sums[x & 3]'}, id);",
        f"if ({condition if random.random() < daring else 'n'}) {barrier()}",
        f"for (int i = 0; i < n; i++) {place(space)} += i;",
        f"x += vload2({'id' if random.random() < daring else 'me'} + 1, in).y;",
    ])


def source(seed):
    random = Random(seed)
    daring = random.choice([0, 0.1, 0.3])
    starts = [f"{place} = id;" for place in ("l[me]", "p[0]", "p[1]", "fresh[id]") if random.random() > daring / 2]
    return "\n".join([
        f'#line 1 "{seed}.cl"',
        "kernel void k(global int *g, global int *fresh, global int *sums, global int *in, global int *out, int n) {",
        f"local int l[{GROUP}]; int p[4], id = get_global_id(0), me = get_local_id(0), x = id;",
        *starts, *(statement(random, daring) for _ in range(6)), "out[id] = x; }"])


def reads_only_what_is_set(text):
    risky = [f"{space}[{index}]" for space in ("l", "p", "fresh") for index in OTHERS[space]]
    return text.count("] = id;") == 4 and not any(place in text for place in risky) and ") barrier" not in text


def run_here():
    from opencl import Device

    device = Device()
    for seed in SEEDS:
        words = struct.pack(f"{WORDS}i", *range(WORDS))
        buffers = [device.buffer(words, ["READ_WRITE" if i == 1 else "COPY_HOST_PTR"]) for i in range(5)]
        program, built = device.build(source(seed).encode(), "")
        assert built, device.log(program)
        print(f"seed {seed}", file=sys.stderr, flush=True)
        arguments = [buffer for buffer, _ in buffers] + [struct.pack("i", 3)]
        assert device.launch(program, "k", arguments, [], [ITEMS], [GROUP])
        print("stored", *(buffers[i][1]().hex() for i in (0, 2, 4)), file=sys.stderr, flush=True)


def read_back_texel():
    from opencl import Device

    device = Device()
    image, _ = device.image("2d", "RGBA", "FLOAT", [1, 1], bytes(16))
    program, _ = device.build(b"""
        kernel void k(write_only image2d_t to, read_only image2d_t from, global float4 *out) {
            write_imagef(to, (int2)0, (float4)1);
            *out = read_imagef(from, (int2)0);
        }""", "")
    assert device.launch(program, "k", [image, image, device.buffer(bytes(16), ["READ_WRITE"])[0]], [], [1], [1])


def run_elsewhere(**settings):
    """Returns for each seed whether the screen gave up, its reports, and what it stored."""
    done = subprocess.run([sys.executable, "-B", __file__, "--here"], capture_output=True, text=True,
                          env=os.environ | {"SOFTCL_LOG": "info", "SOFTCL_THREADS": "1"} | settings)
    assert done.returncode in (0, 66), done.stderr[-2000:]
    return [("the screen cannot prove" in part, sorted(re.findall(r"^\d+\.cl:.*\]$", part, re.M)),
             re.findall("^stored .*", part, re.M)) for part in re.split(r"^seed \d+$", done.stderr, flags=re.M)[1:]]


class Screen(unittest.TestCase):
    def agrees(self, kinds, *all_settings):
        exact = run_elsewhere(SOFTCL_CHECK=kinds, SOFTCL_ENGINE="scalar")
        racy = run_elsewhere(SOFTCL_CHECK="1", SOFTCL_ENGINE="scalar") if kinds != "1" else exact
        clean = [not reports for _, reports, _ in racy]
        self.assertTrue(len(SEEDS) / 4 < sum(clean) < len(SEEDS) * 3 / 4 + 1, sum(clean))
        for settings in all_settings:
            screened = run_elsewhere(SOFTCL_CHECK=kinds, **settings)
            self.assertEqual(len(screened), len(SEEDS))
            for seed, (gave_up, reports, stored), expected, is_clean in zip(SEEDS, screened, exact, clean):
                with self.subTest(seed=seed, **settings):
                    self.assertEqual(reports, expected[1], source(seed))
                    # After the screen's writes are undone, even a race has the exact checker's outcome.
                    if is_clean or (gave_up and kinds == "1" and reads_only_what_is_set(source(seed))):
                        self.assertEqual(stored, expected[2], source(seed))
            proved = sum(is_clean and not gave_up for (gave_up, _, _), is_clean in zip(screened, clean))
            self.assertGreater(proved, 0.8 * sum(clean))

    def test_default_kinds(self):
        self.agrees("1", {}, {"SOFTCL_SPECIALISE": "always", "SOFTCL_GANG": "4x2,row"})

    def test_fixed_elements_are_proved(self):
        done = subprocess.run([sys.executable, "-B", "../kernels/run.py", "cases/clean/fixed_elements.cl"], text=True,
                              cwd=Path(__file__).parent, capture_output=True,
                              env=os.environ | {"SOFTCL_CHECK": "1", "SOFTCL_LOG": "info"})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("the screen cannot prove", done.stderr)

    def test_one_image_as_two_arguments(self):
        done = subprocess.run([sys.executable, "-B", __file__, "--texel"], capture_output=True, text=True,
                              env=os.environ | {"SOFTCL_CHECK": "1"})
        self.assertIn("races with the work-item's own write", done.stderr)

    def test_bounds(self):
        self.agrees("bounds", {"SOFTCL_SPECIALISE": "always"})


if __name__ == "__main__":
    {"--here": run_here, "--texel": read_back_texel}.get("".join(sys.argv[1:]), unittest.main)()
