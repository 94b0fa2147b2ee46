"""`portent init` names what a repository uses, and prints lines that parse."""
import pytest
import yaml


def lay_out(portent, files):
    for name, text in {".git/HEAD": "ref: refs/heads/main\n", **files}.items():
        path = portent.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


@pytest.mark.parametrize("name, text, runner", [
    ("pyproject.toml", "[tool.pytest.ini_options]", "pytest"), ("requirements-dev.txt", "pytest==8", "pytest"),
    ("package.json", '{"devDependencies": {"jest": "29"}}', "jest"), ("package.json", '{"scripts":{"test":""}}', "npm"),
    ("go.mod", "", "go"), ("CMakeLists.txt", "", "ctest"), ("pom.xml", "", "maven"), ("build.gradle.kts", "", "gradle"),
    ("Gemfile", "gem 'rspec'", "rspec"), ("Cargo.toml", "", "nextest"), ("Shop.sln", "", "dotnet"),
])
def test_the_runner_goes_into_the_workflow(portent, name, text, runner):
    lay_out(portent, {name: text, ".github/workflows/build.yaml": ""})
    found = portent.json("init")
    assert [each["name"] for each in found["runners"]] == [runner]
    assert [each["file"] for each in found["recipes"]] == [".github/workflows/build.yaml",
                                                           ".github/workflows/portent-history.yml"]
    *_, tests, finish = yaml.safe_load(found["recipes"][0]["lines"])["jobs"]["test"]["steps"]
    assert tests["run"] == found["runners"][0]["command"]
    assert finish["with"]["reports"] == found["runners"][0]["reports"]


@pytest.mark.parametrize("name, system", [(".gitlab-ci.yml", "gitlab"), ("Jenkinsfile", "jenkins"),
                                          (".gitea/workflows/a.yml", "github"), ("zuul.d/jobs.yaml", "zuul"),
                                          (".travis.yml", "other"), ("README", "other")])
def test_the_system_is_found_from_a_subfolder(portent, name, system):
    lay_out(portent, {name: "", "go.mod": "", "deep/file": ""})
    recipes = portent.json("init", cwd=portent.folder / "deep")["recipes"]
    assert {each["system"] for each in recipes} == {system}
    assert "gotestsum" in recipes[0]["lines"] and "make test" not in recipes[0]["lines"]


def test_recipes_kept_in_another_repository(portent):
    lay_out(portent, {"pyproject.toml": "[project]"})
    place = ("--recipes", "team/tools/ci@v2")
    said = portent.run("init", "--ci", "github", *place).stdout
    assert "uses: team/tools/ci/github/setup@v2 " in said and "ci/portent" not in said
    assert "Found no test runner" in said
    include = yaml.safe_load(portent.run("init", "--ci", "gitlab", *place).stdout)["include"]
    assert include == [{"project": "team/tools", "ref": "v2", "file": "/ci/gitlab/portent.yml"}]
    assert "--recipes" in portent.error("init", "--recipes", "a\nb: c")
    assert "no such folder" in portent.error("init", "gone")


@pytest.mark.parametrize("name, text", [("tests.yaml", ""), ("verify.yml", "on: [push, pull_request]"),
                                        ("verify.yml", "run: make test")])
def test_the_workflow_that_tests_is_named_and_not_the_one_that_publishes(portent, name, text):
    lay_out(portent, {".github/workflows/publish.yml": "on: release", f".github/workflows/{name}": text})
    assert portent.json("init")["recipes"][0]["file"] == f".github/workflows/{name}"
