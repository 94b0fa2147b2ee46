"""Mining, on repositories that the tests build."""
import random

import pytest

from repositories import Repo, code


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def story(repo):
    """A first commit, one with a defect, and its fix."""
    first = repo.commit("Add the parser", {"src/a.c": code("a"), "lib/b.c": code("b")})
    bad = repo.commit("Add a limit", {"src/a.c": code("a") + ["    limit(size + 1);"]}, who="bob")
    fix = repo.commit("fix: stay within the limit",
                      {"src/a.c": code("a") + ["    limit(size);"], "lib/b.c": code("b", 8)})
    return first, bad, fix


def listed(portent, folder, *options, **more):
    return {row["sha"]: row for row in portent.rows("commits", "list", "--repo", folder, *options, **more)}


def blamed(portent, repo, fix, *options):
    return [row["inducing"] for row in portent.rows("commits", "origins", "--repo", repo.folder, *options, fix)]


def test_metrics_are_kameis(portent, repo, story):
    row = listed(portent, repo.folder)[story[2]]
    wanted = dict(ns=2, nd=2, nf=2, entropy=1, la=1, ld=3, lt=10.5, fix=1, ndev=2, age=1.5,
                  nuc=2, exp=1, rexp=1, sexp=2)
    assert {name: float(row[name]) for name in wanted} == wanted


def test_a_defect_is_known_from_its_fix(portent, repo, story):
    fix = repo.commit(f"Mend it\n\nFixes: {story[2][:9]} (\"fix: stay\")", {"other.c": code("c")})
    rows = listed(portent, repo.folder)
    assert (rows[story[2]]["inducing"], rows[story[2]]["known_at"]) == ("1", rows[fix]["date"])
    assert rows[fix]["inducing"] == "0"
    assert blamed(portent, repo, fix, "--ignore-trailers") == [""]
    repo.git("revert", "--no-edit", fix)
    assert blamed(portent, repo, "HEAD") == [fix]


def test_inference_is_blind_to_named_commits(portent, repo, story):
    said = []
    for trailer in ("", f'\n\nFixes: {story[0][:12]} ("Add\nthe parser")', f'\n\nSee {story[1]} ("Add a limit").'):
        repo.git("commit", "-q", "--amend", "-m", "fix: stay within bounds" + trailer)
        rows = portent.rows("commits", "origins", "--repo", repo.folder, "--ignore-trailers", "HEAD")
        said.append([(row["inducing"], row["confidence"]) for row in rows])
    assert said[0] == said[1] == said[2] and said[0][0][0]


def test_origins_pass_through_style_comments_ignored_commits_and_renames(portent, repo):
    repo.commit("Start", {"a.c": code("a", 30)})
    bad = repo.commit("Grow", {"a.c": code("a", 30) + code("grown", 3)})
    repo.commit("Indent", {"a.c": [f"\t{line} // why" for line in code("a", 30) + code("grown", 3)]})
    lines = [line.replace("state", "self") for line in code("a", 30) + code("grown", 3)]
    sweep = repo.commit("Sweep", {"a.c": lines})
    repo.git("mv", "a.c", "b.c")
    repo.commit("Move", {"b.c": lines + ["/* a", "remark */"]})
    fix = repo.commit("fix: drop a call", {"b.c": lines[:31] + lines[32:]})
    assert sweep in blamed(portent, repo, fix)
    repo.commit("Ignore the sweep", {".git-blame-ignore-revs": ["# style", sweep]})
    assert blamed(portent, repo, fix) == [bad]


def test_a_fix_that_only_adds_blames_its_neighbours(portent, repo):
    repo.commit("Start", {"a.c": code("a", 40)})
    bad = repo.commit("Grow", {"a.c": code("a", 40) + code("b")})
    fix = repo.commit("fix: check first", {"a.c": code("a", 40) + code("b")[:5] + ["    check();"] + code("b")[5:]})
    assert blamed(portent, repo, fix) == [bad]


def test_origins_and_counts_agree_with_git_across_merges(portent, repo):
    dice = random.Random(1)

    def edit(low):
        lines = (repo.folder / "a.c").read_text().splitlines()
        at = low + dice.randrange(20)
        lines[at:at + dice.randrange(3)] = code(f"day{repo.day}", 5)
        repo.commit("Work", {"a.c": lines})

    repo.commit("Start", {"a.c": code("a", 150)})
    for _ in range(4):
        repo.git("checkout", "-q", "-B", "side")
        edit(0)
        repo.git("checkout", "-q", "main")
        edit(100)
        repo.git("merge", "-q", "--no-edit", "side")
    wanted = {}
    for _ in range(12):
        lines = (repo.folder / "a.c").read_text().splitlines()
        at = dice.choice([number for number, line in enumerate(lines) if "day" in line])
        origin = repo.git("blame", "-l", f"-L{at + 1},+1", "a.c")[:40]
        wanted[repo.commit("fix: drop a call", {"a.c": lines[:at] + lines[at + 1:]})] = origin
    links = portent.rows("commits", "origins", "--repo", repo.folder, *wanted)
    best = {row["fix"]: row["inducing"] for row in reversed(links)}
    assert best == wanted
    rows = listed(portent, repo.folder)
    words = repo.git("log", "--no-merges", "--numstat", "--format=%H").split()
    assert all((rows[sha]["la"], rows[sha]["ld"]) == (la, ld)
               for sha, la, ld in zip(words[::4], words[1::4], words[2::4]))


def test_new_commits_a_rewrite_and_damage_give_what_a_fresh_run_gives(portent, repo, story, tmp_path):
    def check(name):
        assert listed(portent, repo.folder) == listed(portent, repo.folder, "--store", tmp_path / name, "--threads", 1)

    listed(portent, repo.folder)
    repo.commit("fix: more", {"src/a.c": code("a")})
    check("grown")
    repo.git("reset", "-q", "--hard", story[1])
    repo.commit("fix: another way", {"src/a.c": code("a", 9)})
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    check("rewritten")
    portent.sql("UPDATE change_segments SET data = substr(data, 1, 50)")
    check("damaged")


def test_mined_commits_are_not_read_again(portent, repo, story):
    listed(portent, repo.folder)
    blob = repo.git("rev-parse", f"{story[1]}:src/a.c")
    (repo.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert repo.commit("Go on", {"src/a.c": code("a")}) in listed(portent, repo.folder)


def test_configuration_attributes_variables_and_replacements_change_nothing(portent, repo, story, tmp_path):
    clean = listed(portent, repo.folder, "--store", tmp_path / "clean")
    (tmp_path / ".gitconfig").write_text("[diff]\nrenames = false\nexternal = false\n[log]\nshowSignature = true\n")
    (repo.folder / ".git/info/attributes").write_text("* binary\n")
    repo.git("config", "core.abbrev", "5")
    repo.git("replace", story[1], story[0])
    assert listed(portent, repo.folder, env={"GIT_DIR": str(tmp_path), "GIT_DIFF_OPTS": "-u9"}) == clean


def test_a_revision_is_never_an_option(portent, repo, story):
    assert "does not name" in portent.error("commits", "origins", "--repo", repo.folder, "--", "--output=made")
    assert not (repo.folder / "made").exists()


@pytest.mark.parametrize("how", ["--bare", "--filter=blob:none", "worktree"])
def test_other_forms_of_a_clone_agree(portent, repo, story, tmp_path, how):
    repo.git("config", "uploadpack.allowFilter", "true")
    copy = tmp_path / "copy"
    repo.git(*(["worktree", "add", copy] if how == "worktree" else ["clone", how, repo.folder.as_uri(), copy]))
    packs = len(list(copy.glob(".git/objects/pack/*.pack")))
    assert listed(portent, copy, "--store", tmp_path / "other") == listed(portent, repo.folder)
    assert len(list(copy.glob(".git/objects/pack/*.pack"))) <= packs + 1


def test_a_shallow_boundary_is_never_blamed(portent, repo, story, tmp_path):
    repo.git("clone", "--depth=2", repo.folder.as_uri(), tmp_path / "copy")
    assert "fetch-depth: 0" in portent.run("commits", "list", "--repo", tmp_path / "copy").stderr
    rows = listed(portent, tmp_path / "copy")
    assert (rows[story[1]]["la"], rows[story[1]]["inducing"], rows[story[2]]["la"]) == ("", "0", "1")
    repo.git("-C", tmp_path / "copy", "fetch", "--unshallow")
    assert listed(portent, tmp_path / "copy")[story[1]]["la"] == "1"


def test_sha256_odd_names_binaries_submodules_and_mailmap(portent, tmp_path):
    repo = Repo(tmp_path / "repo", "--object-format=sha256")
    assert listed(portent, repo.folder) == {}
    names = ['-a "b"\n\tc.c', ":(x)*.c", "caf\udce9.c"]
    (repo.folder / "sub").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 64},sub")
    first = repo.commit("Start", {**{name: code("a") for name in names}, "logo.png": b"\0\n\n"})
    mailmap = ["<ann@example.com> <bob@example.com>"]
    fix = repo.commit("fix: it", {names[0]: code("a", 9), ".mailmap": mailmap}, who="bob")
    rows = listed(portent, repo.folder)
    assert (rows[first]["nf"], rows[first]["la"], rows[first]["inducing"], rows[fix]["exp"]) == ("5", "30", "1", "1")


def test_path_scopes_the_history(portent, repo, story):
    rows = listed(portent, repo.folder, "--path", "./lib/")
    assert {sha: row["nf"] for sha, row in rows.items()} == {story[0]: "1", story[2]: "1"}


def test_hotspots_follow_renames_and_leave_out_foreign_files(portent, repo, story):
    repo.git("mv", "src/a.c", "src/c.c")
    repo.commit("fix: again", {"vendor/x.c": code("x"), "yarn.lock": ["x"]})
    rows = portent.rows("commits", "hotspots", "--repo", repo.folder)
    assert [(row["path"], row["fixes"]) for row in rows] == [
        ("src/c.c", "2"), ("lib/b.c", "1"), ("src/", "2"), ("lib/", "1")]


def test_hotspots_are_files_that_exist_whatever_a_merged_branch_changed(portent, repo):
    repo.commit("fix: all", {"gone.c": code("g"), "old.c": code("o"), "kept.c": code("k")})
    repo.git("branch", "side")
    repo.git("rm", "gone.c")
    repo.git("mv", "old.c", "new.c")
    repo.commit("Tidy", {})
    repo.git("checkout", "side")
    repo.commit("fix: late", {"gone.c": code("g", 11), "old.c": code("o", 11), "dropped.c": code("d")})
    repo.git("checkout", "main")
    repo.git("merge", "-s", "ours", "side", "-m", "Merge")
    assert {row["path"] for row in portent.rows("commits", "hotspots", "--repo", repo.folder)} == {"new.c", "kept.c"}


def test_linguist_attributes_are_read_as_git_reads_them(portent, repo):
    paths = ["a.c", "a.gen.c", "x/b.gen.c", "x/kept.gen.c", "top.c", "x/top.c", "one/a.c", "one/two/a.c", "any/b/c/d.c",
             "any/d.c", "any/e.c", "all/b/c.c", "folder/a.c", "my file.c", "sub/a.c", "sub/own.c", "deps/own.c"]
    repo.commit("fix: all", {path: code(f"v{n}") for n, path in enumerate(paths)})

    def written():
        return {row["path"] for row in portent.rows("commits", "hotspots", "--repo", repo.folder)}

    assert written() >= set(paths) - {"deps/own.c"}
    repo.commit("Mark files", {
        ".gitattributes": [
            "# a.c linguist-generated", "*.gen.c text linguist-generated=true\r", "/top.c linguist-generated",
            "kept.* linguist-generated=false", "one/*.c linguist-generated", "any/**/d.c linguist-generated",
            "all/** linguist-generated", "folder/ linguist-generated", '"my file.c" linguist-generated',
            "sub/* linguist-generated", "deps/** -linguist-vendored"],
        "sub/.gitattributes": ["own.c !linguist-generated"]})
    said = repo.git("check-attr", "linguist-generated", "--", *paths).splitlines()
    generated = {line.split(":")[0] for line in said if line.endswith((": set", ": true"))}
    assert len(generated) == 9 and written() & set(paths) == set(paths) - generated


def test_messages_are_redacted(portent, repo):
    secret = "ghp_" + "a1B2" * 9
    sha = repo.commit(f"Use {secret}", {"a.c": code("a")})
    listed(portent, repo.folder)
    assert secret not in listed(portent, repo.folder)[sha]["subject"]
