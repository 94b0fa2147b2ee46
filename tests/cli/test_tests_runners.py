"""The whole loop with real runners: run, import, order, run. Each project's last test is the one that fails."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
JEST = ROOT / "build/node/test/node_modules/.bin/jest"


class Project:
    def __init__(self, portent, runner, files):
        self.portent, self.runner, self.folder = portent, runner, portent.folder
        for name, text in files.items():
            self.write(name, text)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def run(self, *command, **env):
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LANG": "C.UTF-8",
               "GOCACHE": str(ROOT / "build/go-cache"), "GOFLAGS": "-vet=off", "GOPROXY": "off", **env}
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=120)

    def learn(self, report, listing, tests):
        said = self.portent.json("tests", "import", report)
        assert (said["tests"], said["failed"]) == (tests, 1)
        self.write("all.txt", listing.stdout)

    def order(self, path, *options):
        done = self.portent.run("tests", "order", "--runner", self.runner, "--tests", "all.txt", *options)
        self.write(path, done.stdout)
        return done

    def install_adapter(self, name):
        self.write(name, self.portent.run("tests", "adapter", self.runner).stdout)


def test_pytest_with_and_without_xdist(portent):
    project = Project(portent, "pytest", {
        "pytest.ini": "[pytest]\n",
        "t/test_a.py": "def test_one(): pass\ndef test_two(): pass\n",
        "t/test_b.py": "import pytest\nclass TestB:\n    @pytest.mark.parametrize('x', ['a b', '$(c)::d'])\n"
                       "    def test_it(self, x): assert x == 'a b'\n"})
    project.install_adapter("portent_order.py")
    command = sys.executable, "-m", "pytest", "-p", "portent_order"

    def ran(*options):
        output = project.run(*command, "-v", *options, PORTENT_TEST_LIST="order.txt").stdout
        return re.findall(r"^(?:\[gw\d\] .* (?:PASSED|FAILED) )?(t/\S+::.*?)(?: PASSED.*| FAILED.*| )$", output, re.M)

    project.run(*command, "--junitxml=r.xml")
    project.learn("r.xml", project.run(*command, "--collect-only", "-q"), 4)
    assert "4 of 4" in project.order("order.txt").stderr
    order = (project.folder / "order.txt").read_text().splitlines()
    assert order[0] == "t/test_b.py::TestB::test_it[$(c)::d]"
    assert ran() == order
    project.write("order.txt", "\n".join(order[:2]))
    assert set(ran("-n2")) == set(order[:2])
    project.write("order.txt", "t/test_gone.py::test_one\n")
    assert len(ran()) == 4


def test_ctest(portent):
    project = Project(portent, "ctest", {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nenable_testing()\n"
                          "add_test(NAME one COMMAND true)\nadd_test(NAME two COMMAND true)\n"
                          'add_test(NAME [[odd "${x}" #1]] COMMAND false)\n'})

    def ran():
        done = project.run("ctest", "--test-dir", "b/portent", "-LE", "portent-other", "--no-tests=error")
        return re.findall(r"Start +\d+: (.*)", done.stdout)

    project.run("cmake", "-B", "b")
    project.run("ctest", "--test-dir", "b", "--output-junit", "r.xml")
    project.learn("b/r.xml", project.run("ctest", "--test-dir", "b", "-N"), 3)
    project.order("b/portent/CTestTestfile.cmake")
    everything = ran()
    assert everything[0] == 'odd "${x}" #1' and len(everything) == 3
    shards = []
    for shard in "1/2", "2/2":
        project.order("b/portent/CTestTestfile.cmake", "--shard", shard)
        shards += ran()
    assert sorted(shards) == sorted(everything)


def test_go(portent):
    def source(**bodies):
        return 'package p\nimport "testing"\n' + "".join(
            f"func Test{name}(t *testing.T) {{ {body} }}\n" for name, body in bodies.items())

    project = Project(portent, "go", {
        "go.mod": "module shop\ngo 1.19\n",
        "a/a_test.go": source(One='t.Run("sub", func(*testing.T) {})', Last=""),
        "b/b_test.go": source(One="", Last="t.Fail()")})
    project.write("r.json", project.run("go", "test", "-json", "./...").stdout)
    project.learn("r.json", project.run("go", "test", "-list", ".", "./..."), 5)
    project.order("order.sh")
    done = project.run("sh", "order.sh", "-json")
    events = [json.loads(line) for line in done.stdout.splitlines()]
    ran = [(event["Package"], event["Test"]) for event in events if event["Action"] == "run"]
    assert ran[0] == ("shop/b", "TestLast") and len(set(ran)) == len(ran) == 5 and done.returncode == 1
    project.write("b/b_test.go", source(One="", Renamed="t.Fail()"))
    done = project.run("sh", "order.sh", "-failfast")
    assert done.returncode == 1 and "stale" in done.stderr


@pytest.mark.parametrize("runner", ["jest", "rspec"])
def test_runners_that_order_files(portent, runner):
    if runner == "jest":
        files = {f"{name}.test.js": f"test('x', () => {{ require('fs').appendFileSync('ran', '{name}');"
                                    f"expect('{name}').not.toBe('c'); }});" for name in "abc"}
        files["package.json"] = '{"jest": {"transform": {}, "cacheDirectory": "cache"}}'
        adapter, listing, report = "order.cjs", ["--listTests"], ["--json", "--outputFile=r.json"]
        command = JEST, "--runInBand", "--testSequencer", "./order.cjs"
    else:
        files = {f"spec/{name}_spec.rb": f"describe('{name}') {{ it('x') {{ File.write('ran', '{name}', mode: 'a');"
                                         f"expect('{name}').not_to eq('c') }} }}" for name in "abc"}
        adapter, listing, report = "order.rb", ["--dry-run", "-fj"], ["-fj", "--out", "r.json"]
        command = "rspec", "--require", "./order.rb"
    project = Project(portent, runner, files)
    project.install_adapter(adapter)

    def ran():
        project.write("ran", "")
        project.run(*command, PORTENT_TEST_LIST="order.txt")
        return (project.folder / "ran").read_text()

    project.run(*command, *report)
    project.learn("r.json", project.run(*command, *listing), 3)
    project.order("order.txt")
    order = (project.folder / "order.txt").read_text().splitlines()
    project.write("order.txt", "\n".join(order[:2]))
    assert re.fullmatch("c[ab]", ran())
    project.write("order.txt", "gone\n")
    assert sorted(ran()) == ["a", "b", "c"]
