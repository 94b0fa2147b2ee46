"""What the manual names exists: pages, headings, commands and options. And it leaves no command or page out."""
import functools
import re
import subprocess

import pytest

from manual import FENCE, PAGES, blocks, commands, prose
from paths import RELEASE, ROOT

ALL_PAGES = [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("models/*.md"))]
every_page = pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
OPTION = re.compile(r"(?<![\w-])(--[a-z][a-z-]*|-[a-z]\b)")


@functools.cache
def help_of(command=""):
    return subprocess.run([RELEASE, *command.split(), "--help"], capture_output=True, text=True, check=True).stdout


def command_names():
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", help_of(), re.M)


def options_of(command):
    listed = re.findall(r"^  (?:(-[a-z]), )?(--[a-z-]+)", help_of(command), re.M)
    return {"--help", *(name for pair in listed for name in pair)}


def code_of(page):
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
    return spans + [line for block in blocks(page) for line in commands(block)]


def calls_in(code):
    """The words of each call of the program, without quoted text, comments and the command that it wraps."""
    plain = re.sub(r"""'[^']*'|"[^"]*\"""", "TEXT", code)
    starts = r"(?:^|[|;(#] ?|exec |=\d+ )portent +"
    return [re.split(r" -- | #", call + " ")[0].strip() for call in re.findall(starts + r"([a-z-][^|;)>]*)", plain)]


def links_of(page):
    text = re.sub(r"`[^`]*`", "code", prose(page))
    return [target for target in re.findall(r"\]\(([^)]+)\)", text) if "://" not in target]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_and_anchors_resolve(page):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    assert [link for link in links_of(page) if not resolves(link)] == []


@every_page
def test_commands_and_their_options_exist(page):
    names = command_names()
    families = {name.split()[0] for name in names}
    faults = []
    for code in code_of(page):
        named_alone = [code] if any(code.startswith(name + " -") for name in names) else []
        for call in calls_in(code) + named_alone:
            name = next((name for name in names if f"{call} ".startswith(name + " ")), None)
            if name:
                faults += [(call, option) for option in OPTION.findall(call) if option not in options_of(name)]
            elif call not in families | {"--help"}:
                faults.append((call, "no such command"))
    assert faults == []


@every_page
def test_an_option_that_stands_alone_belongs_to_some_command(page):
    known = set().union(*map(options_of, command_names()))
    named = {OPTION.match(code)[0] for code in code_of(page) if re.match("--[a-z]", code)}
    assert named - known - {"--name"} == set()  # an example of where a secret may stand


@every_page
def test_tasks_and_files_of_the_project_exist(page):
    tasks = subprocess.run([ROOT / "dev", "help"], capture_output=True, text=True, check=True).stdout
    code = "\n".join(code_of(page))
    assert [task for task in re.findall(r"\./dev ([a-z]+)", code) if f"\n  {task} " not in tasks] == []
    paths = re.findall(r"^(?:bench|packaging|tools|tests/(?:cli|unit|services)|src/[a-z]+(?=[/\s]))[a-z_./-]*(?=\s|$)",
                       code, re.M)
    assert [path for path in paths if not (ROOT / path).exists()] == []


@every_page
def test_each_block_says_whether_it_is_run(page):
    assert [text for language, text in FENCE.findall(page.read_text()) if not language] == []


def test_every_command_is_in_the_manual():
    code = "\n".join(code for page in PAGES for code in code_of(page))
    assert len(command_names()) > 40
    assert [name for name in command_names() if not re.search(rf"(^|portent ){name}\b", code, re.M)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link.partition("#")[0] for link in links_of(ROOT / "README.md")}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_pages_that_the_source_names_exist():
    sources = [path for pattern in ("src/**/*.[ch]", "src/**/*.json", "web/**/*.js") for path in ROOT.glob(pattern)]
    named = {name for path in sources for name in re.findall(r"\bdocs/[\w-]+\.md", path.read_text())}
    assert [name for name in named if not (ROOT / name).exists()] == []
