"""`tests import`: what is stored, and when reports are one build."""
import gzip
import subprocess

import pytest


def junit(*cases):
    return '<testsuite name="shop">' + "".join(cases) + "</testsuite>"


def case(name, inner="", time=1):
    return f'<testcase classname="shop.Cart" name="{name}" time="{time}">{inner}</testcase>'


def write(portent, name, text):
    path = portent.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def stored(portent, query):
    return ["|".join(map(str, row)) for row in portent.sql(query)]


def stored_text(portent):
    frames = portent.sql("SELECT results FROM test_parts")
    return subprocess.check_output(["zstd", "-d"], input=b"".join(frame for frame, in frames))


def test_a_file_counts_once_whatever_it_comes_with(portent):
    first = write(portent, "a.xml", junit(case("adds"), case("totals", "<error/>"), case("ships", "<skipped/>")))
    said = portent.json("tests", "import", first)
    assert [said[key] for key in ("tests", "failed", "skipped", "builds")] == [3, 1, 1, 1]
    packed = write(portent, "a.xml.gz", gzip.compress((portent.folder / first).read_bytes()))
    said = portent.json("tests", "import", write(portent, "b.xml", junit(case("pays"))), packed)
    assert (said["already_stored"], said["builds"]) == (1, 1)
    assert stored(portent, "SELECT sum(tests) FROM test_parts") == ["4"]


def test_shards_and_legs_of_one_run_are_one_build(portent):
    for job, name in ("linux", "adds"), ("mac", "pays"):
        portent.run("tests", "import", write(portent, "r.xml", junit(case(name))), "--job", job, "--run", "7")
    assert stored(portent, "SELECT count(DISTINCT build_id), count(*) FROM test_parts") == ["1|2"]
    assert portent.json("tests", "import", "r.xml", "--job", "mac", "--run", "8")["builds"] == 1


def test_a_folder_is_one_build_and_may_hold_other_files(portent):
    for folder in "old", "new":
        write(portent, f"{folder}/TEST-a.xml", junit(case("adds", time=1 + (folder == "old"))))
        write(portent, f"{folder}/TEST-b.xml", junit(case(folder)))
        write(portent, f"{folder}/coverage.xml", "<coverage/>")
        write(portent, f"{folder}/notes.txt", "Tests run: 2")
    said = portent.json("tests", "import", "--separate", "old", "new")
    assert (said["files"], said["builds"], said["unreadable"]) == (4, 2, 0)
    assert portent.json("tests", "import", "old/TEST-b.xml", "new")["already_stored"] == 3
    assert "3 of 3" in portent.run("tests", "order").stderr


def test_the_commit_and_its_changed_files_are_recorded(portent):
    def git(*arguments):
        return subprocess.check_output(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments],
                                       cwd=portent.folder, text=True).strip()

    git("init", "-qb", "main")
    write(portent, ".gitignore", "store.db*\n")
    for name in "stock.c", "cart.c":
        write(portent, name, "int x;\n")
        git("add", ".")
        git("commit", "-qm", name)
    # The report is new in the working tree, and is not what the build tested.
    report = write(portent, "r.xml", junit(case("adds")))
    assert portent.json("tests", "import", report)["changed_files"] == 1
    assert stored(portent, "SELECT commit_sha FROM test_builds") == [git("rev-parse", "HEAD")]
    assert b"cart.c" in stored_text(portent) and b"stock.c" not in stored_text(portent)


def test_no_secret_is_stored_or_printed(portent):
    secret = "Zq81-hidden-value-77"
    report = junit(case(f"logs_in[{secret}]", f'<failure message="sent &#27;[1m{secret}"/>'),
                   f'<testcase classname="{secret}" name="x" file="{secret}/a.py"/>')
    done = portent.run("tests", "import", write(portent, "r.xml", report), env={"DEPLOY_TOKEN": secret})
    text = stored_text(portent)
    assert b"logs_in[***]" in text and b"sent ***" in text
    assert b"hidden" not in text and "hidden" not in done.stdout + done.stderr


def test_a_history_table_in_any_order_and_from_a_pipe(portent):
    table = "Build;Test;Duration;Result\n1;a;0,5;FAILED\n2;a;1,5;Passed\n1;b;2,5;Passed\n1;a;0,5;Passed\n"
    changes = write(portent, "changes.csv", "build,file\n2,src/cart.c\n")
    said = portent.json("tests", "import", "-", "--changes", changes, input=table)
    assert [said[key] for key in ("tests", "failed", "flaky", "builds")] == [3, 0, 1, 2]
    assert b"src/cart.c" in stored_text(portent)
    assert portent.json("tests", "import", write(portent, "h.csv", table), "--changes", changes)["builds"] == 0


@pytest.mark.parametrize("name, text, cause", [
    ("r.xml", "", "r.xml: is empty"),
    ("r.xml", "<html></html>", "r.xml: is not a test report"),
    ("r.xml", "<testsuite>\n<testcase name='a", "cut short"),
    ("h.csv", "build,test,verdict\n1,a,0\n", 'h.csv:2: the outcome "0"'),
    ("h.csv", "test,outcome\na,pass\n", "build"),
])
def test_a_bad_file_is_named_and_the_others_are_stored(portent, name, text, cause):
    good = write(portent, "good.xml", junit(case("adds")))
    assert cause in portent.error("tests", "import", write(portent, name, text), good)
    assert stored(portent, "SELECT sum(tests) FROM test_parts") == ["1"]
