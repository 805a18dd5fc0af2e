"""What code that is not followed may write is unknown, or a fix would leave a legacy flag behind."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, errors, records

ADD_A_FLAG = {
    "a function from a table": """
class C:
    def __init__(self):
        self.extra = []
def clean(c):
    c.extra = ["-" + "dce"]
HOOKS = {"clean": clean}
c = C()
HOOKS[os.environ.get("H", "clean")](c)
subprocess.run(["opt", "-mem2reg", *c.extra, "-S", "in.ll"])
""",
    "an attribute that a method hands to a helper": """
def add(items, name):
    items.append("-" + name)
class C:
    def __init__(self):
        self.extra = []
    def enable(self):
        add(self.extra, "dce")
    def run(self):
        subprocess.run(["opt", "-mem2reg", *self.extra, "-S", "in.ll"])
c = C()
c.enable()
c.run()
""",
    "a switch that a method sets": """
class C:
    def __init__(self):
        self.clean = False
    def enable(self):
        self.clean = True
    def run(self):
        cmd = ["opt", "-mem2reg"]
        if self.clean:
            cmd.append("-dce")
        subprocess.run(cmd + ["-S", "in.ll"])
c = C()
c.enable()
c.run()
""",
    "a list in a global table": """
T = {"x": []}
def enable():
    T["x"].append("-dce")
enable()
subprocess.run(["opt", "-mem2reg", *T["x"], "-S", "in.ll"])
""",
    "a key of a global table": """
T = {"x": ""}
def enable():
    T["x"] = "-dce"
enable()
subprocess.run(f"opt -mem2reg {T['x']} -S in.ll", shell=True)
""",
    "a variable of the enclosing function": """
def main():
    extra = ""
    def enable():
        nonlocal extra
        extra = "-dce"
    enable()
    subprocess.run(f"opt -mem2reg {extra} -S in.ll", shell=True)
main()
""",
    "another name for a list in a table": """
T = {"x": []}
l = T["x"]
l.append("-dce")
subprocess.run(["opt", "-mem2reg", *T["x"], "-S", "in.ll"])
""",
    "a helper that is given the object": """
class Job:
    extra = []
def tune(job):
    job.extra = "-gvn -dce".split()
j = Job()
tune(j)
subprocess.run(["opt", "-mem2reg", *j.extra, "a.ll"])
""",
    "a method that another calls": """
class Job:
    def __init__(self):
        self.extra = []
    def _clean(self):
        self.extra.append("-dce")
    def prepare(self):
        self._clean()
j = Job()
j.prepare()
subprocess.run(["opt", "-mem2reg", *j.extra, "a.ll"])
""",
    "a nested function": """
def main():
    extra = []
    def cleanup():
        extra.append("-dce")
    cleanup()
    subprocess.run(["opt", "-mem2reg"] + extra + ["a.ll"])
main()
""",
    "a loop over the lists of a table": """
levels = {"a": [], "b": []}
for extra in levels.values():
    extra.append("-dce")
subprocess.run(["opt", "-mem2reg", *levels["a"], "a.ll"])
""",
    "a loop over lists": """
fast, slow = [], []
for flags in (fast, slow):
    flags.append("-dce")
subprocess.run(["opt", "-mem2reg", *fast, "a.ll"])
""",
    "a write to what a function made": """
class Cfg:
    def __init__(self):
        self.extra = []
def make():
    return Cfg()
c = make()
c.extra = ["-dce"]
subprocess.run(["opt", "-mem2reg", *c.extra, "a.ll"])
""",
    "an append to an object that is made late": """
class Cfg:
    def __init__(self):
        self.extra = []
c = Cfg()
c.extra.append("-dce")
subprocess.run(["opt", "-mem2reg", *c.extra, "a.ll"])
""",
    "a setter": """
class Cfg:
    def __init__(self):
        self._extra = []
    @property
    def level(self):
        return len(self._extra)
    @level.setter
    def level(self, n):
        self._extra = ["-dce"] * n
    def run(self):
        subprocess.run(["opt", "-mem2reg", *self._extra, "a.ll"])
c = Cfg()
c.level = 1
c.run()
""",
    "the end of a constructor": """
from dataclasses import dataclass, field
@dataclass
class Cfg:
    extra: tuple = ()
    def __post_init__(self):
        self.extra = ("-dce",)
c = Cfg()
subprocess.run(["opt", "-mem2reg", *c.extra, "a.ll"])
""",
    "a context manager": """
class Cfg:
    def __init__(self):
        self.extra = []
    def __enter__(self):
        self.extra.append("-dce")
        return self
    def __exit__(self, *a): pass
c = Cfg()
with c:
    subprocess.run(["opt", "-mem2reg", *c.extra, "a.ll"])
""",
    "a method that is named like a logger": """
class Cfg:
    extra = []
    @classmethod
    def debug(cls):
        cls.extra = ["-dce"]
Cfg.debug()
subprocess.run(["opt", "-mem2reg", *Cfg.extra, "a.ll"])
""",
    "a loop that unpacks its items": """
class Cfg:
    def __init__(self):
        self.extra = []
a, b = Cfg(), Cfg()
for n, c in enumerate([a, b]):
    c.extra = ["-dce"]
subprocess.run(["opt", "-mem2reg", *a.extra, "a.ll"])
""",
    "a loop that hands its items on": """
class Cfg:
    def __init__(self):
        self.extra = []
def clean(c):
    c.extra.append("-dce")
a, b = Cfg(), Cfg()
for c in [a, b]:
    clean(c)
subprocess.run(["opt", "-mem2reg", *a.extra, "a.ll"])
""",
    "another name for an attribute": """
class Cfg:
    def __init__(self):
        self.extra = []
c = Cfg()
more = c.extra
more.append("-dce")
subprocess.run(["opt", "-mem2reg", *c.extra, "a.ll"])
""",
}
FINISH_A_PIPELINE = {
    "a placeholder is replaced": """
class J:
    def __init__(self):
        self.pipe = "unset"
    def _pick(self):
        self.pipe = "mem2reg"
    def prepare(self):
        self._pick()
j = J()
j.prepare()
subprocess.run(["opt", "-passes=" + j.pipe, "a.ll"])
""",
    "a bracket is closed": """
class J:
    def __init__(self):
        self.pipe = "function(mem2reg"
    def close(self):
        self.pipe += ")"
j = J()
j.close()
subprocess.run(["opt", "-passes=" + j.pipe, "a.ll"])
""",
}
LEAVE_THE_FLAGS = {
    "a method sets another attribute": """
class J:
    def __init__(self):
        self.passes = ["-mem2reg", "-dce"]
        self.count = 0
    def tick(self):
        self.count += 1
    def run(self):
        subprocess.run(["opt", *self.passes, "a.ll"])
j = J()
j.tick()
j.run()
""",
    "a method is never called": """
class Job:
    def __init__(self):
        self.extra = []
    def load(self, path):
        self.extra = open(path).read().split()
subprocess.run(["opt", "-mem2reg", *Job().extra, "a.ll"])
""",
}


@pytest.mark.parametrize("name", ADD_A_FLAG)
def test_no_safe_fix_leaves_a_flag_behind(here, name):
    plant(here, {"a.py": RUN + ADD_A_FLAG[name]})
    fixes = [finding["fix"] for finding in records("check") if finding["rule"] == "legacy-flag"]
    assert fixes
    assert not any(fix and fix["safe"] for fix in fixes)


@pytest.mark.parametrize("name", FINISH_A_PIPELINE)
def test_a_value_that_is_not_finished_has_no_error(here, name):
    plant(here, {"a.py": RUN + FINISH_A_PIPELINE[name]})
    assert errors() == []


@pytest.mark.parametrize("name", LEAVE_THE_FLAGS)
def test_other_writes_keep_the_fix_safe(here, name):
    plant(here, {"a.py": RUN + LEAVE_THE_FLAGS[name]})
    [finding] = records("check")
    assert finding["fix"]["safe"]
