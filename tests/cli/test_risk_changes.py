"""Which change `risk` scores, in checkouts as people have them."""
import os

import pytest

from repositories import Repo, code


@pytest.fixture
def repo(tmp_path):
    made = Repo(tmp_path / "repo")
    made.commit("Start", {"app/a.c": code("a"), "lib/b.c": code("b")})
    return made


def size(portent, folder, *options, **more):
    answer = portent.json("risk", *options, cwd=folder, **more)
    return answer["files"], answer["added"]


def test_a_waiting_merge_is_not_charged_with_the_other_branch(portent, repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit("Mine", {"app/c.c": code("c")})
    repo.git("checkout", "-q", "main")
    repo.commit("Theirs", {"lib/big.c": code("big", 500)})
    repo.git("checkout", "-q", "topic")
    repo.git("merge", "--no-commit", "main")
    assert size(portent, repo.folder, "--staged", "--fail-above", "1%") == (0, 0)
    (repo.folder / "app/d.c").write_text("adapt();\n")
    repo.git("add", "-A")
    assert size(portent, repo.folder, "--staged") == size(portent, repo.folder) == (1, 1)


@pytest.mark.parametrize("fresh", ["refs/heads/main", "refs/remotes/upstream/main"])
def test_a_stale_copy_of_the_default_branch_does_not_widen_a_branch(portent, repo, fresh):
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.git("checkout", "-qb", "topic")
    repo.git("update-ref", fresh, repo.commit("Theirs", {"lib/big.c": code("big", 500)}))
    repo.commit("One", {"app/c.c": code("c", 1)})
    repo.commit("Two", {"app/d.c": code("d", 2)})
    assert size(portent, repo.folder) == (2, 3)


def test_the_default_branch_scores_what_is_not_pushed_or_else_its_last_commit(portent, repo):
    repo.git("branch", "master")
    repo.commit("One", {"app/c.c": code("c", 1)})
    repo.commit("Two", {"app/d.c": code("d", 2)})
    assert size(portent, repo.folder) == (1, 2)
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD~2")
    assert size(portent, repo.folder) == (2, 3)


def test_a_touched_file_with_converted_line_ends_is_no_change(portent, repo):
    (portent.folder / ".gitconfig").write_text(
        "[core]\nautocrlf = true\n[color]\nui = always\n[diff]\nexternal = false\nrenames = copies\norderFile = none\n")
    path = repo.folder / "app/a.c"
    path.unlink()
    repo.git("-c", "core.autocrlf=true", "checkout", ".")
    os.utime(path, (1, 1))
    assert size(portent, repo.folder, "--working") == (0, 0)
    path.write_bytes(path.read_bytes() + b"more();\r\n")
    assert size(portent, repo.folder, "--working", "--path", "app", env={"GIT_GLOB_PATHSPECS": "1"}) == (1, 1)


def test_a_mistyped_path_is_refused_and_a_dot_is_the_current_folder(portent, repo):
    assert 'never had "ap"' in portent.error("risk", "--path", "ap", "--fail-above", "1%", cwd=repo.folder)
    assert size(portent, repo.folder / "app", "--path", ".") == (1, 10)
    repo.git("rm", "-rq", "lib")
    repo.commit("Drop the library", {})
    assert size(portent, repo.folder, "--path", "lib") == (1, 0)


def test_a_trailer_may_list_commits_or_link_to_them(portent, repo):
    one, two, three, quoted = (repo.commit("Add", {f"{name}.c": code(name)}) for name in "wxyz")
    fix = repo.commit(f'Mend\n\nFixes: #12, {one[:10]}, {two[:8]} ("Redo {quoted[:10]}")\n'
                      f"Fixes: https://example.com/o/r/commit/{three}", {"other.c": code("o")})
    assert {row["inducing"] for row in portent.rows("commits", "origins", fix, cwd=repo.folder)} == {one, two, three}


def test_a_new_mailmap_gives_what_a_fresh_store_gives(portent, repo, tmp_path):
    for number in range(40):
        repo.commit("Grow", {"app/a.c": code("a", 11 + number * (number % 3))}, who=f"dev{number % 8}")
    scored = repo.git("rev-parse", "HEAD")
    before = portent.json("risk", scored, cwd=repo.folder)
    repo.commit("One person", {".mailmap": [f"<dev0@example.com> <dev{number}@example.com>" for number in range(8)]})
    after = portent.json("risk", scored, cwd=repo.folder)
    assert before != after == portent.json("risk", scored, "--store", tmp_path / "fresh.db", cwd=repo.folder)


def test_a_deletion_is_said_to_add_no_lines(portent, repo):
    repo.commit("Shorten", {"app/a.c": code("a", 9)})
    assert "It adds no hand-written lines." in portent.json("risk", cwd=repo.folder)["reasons"]


def test_a_threshold_may_be_a_percentage(portent, repo):
    repo.commit("fix: stop early", {"app/a.c": code("a", 9)})
    verdicts = [portent.json("risk", "--threshold", given, cwd=repo.folder)["bugfix"] for given in ("70%", "100%")]
    assert verdicts == [True, False]


def test_reports_that_a_run_left_are_no_part_of_the_change_until_they_are_added(portent, repo):
    (repo.folder / "app/a.c").write_text("adapt();\n")
    (repo.folder / "app/new.c").write_text("begin();\n")
    (repo.folder / "report.xml").write_text("<testcase/>\n" * 80)
    assert size(portent, repo.folder) == (2, 2)
    repo.git("add", "report.xml")
    assert size(portent, repo.folder) == (3, 82)
