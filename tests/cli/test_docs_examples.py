"""Each page's shell examples run, in a copy of a small repository and against a server of their own."""
import shutil
import sys

import pytest

from conftest import Portent
from docs_project import lay_out
from manual import CANNOT_RUN, PAGES, blocks, commands, install_program, run_examples
from paths import RELEASE, ROOT
from serving import Server

SERVER = r"https://portent\.example\.com(?!:)|http://127\.0\.0\.1:7678|(?<=--server )URL"
# tests/services runs the first, and the second's examples are benchmarks.
LEFT_OUT = {"postgresql.md", "figures.md"}


def has_examples(page):
    return any(not CANNOT_RUN.search(line) for block in blocks(page, "sh") for line in commands(block))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return lay_out(Portent(RELEASE, tmp_path_factory.mktemp("manual")))


@pytest.fixture
def server(release, shop):
    server = Server(release, release.folder / "team.db", "--table-model", shop / "bugs.model")
    server.token = server.create_token("reader", "--all-projects", "--write")
    yield server
    server.stop()


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page) and page.name not in LEFT_OUT],
                         ids=lambda page: page.stem)
def test_the_examples_run(release, shop, server, page):
    folder = shutil.copytree(shop, release.folder / "shop", ignore=shutil.ignore_patterns("CMakeFiles"))
    for name, command in [("python", sys.executable), ("pytest", f"{sys.executable} -m pytest"),
                          ("jest", ROOT / "build/node/test/node_modules/.bin/jest"), ("curl", "/usr/bin/curl -fsS"),
                          ("my-model", "awk 'END { print \"no\" }'")]:
        install_program(release.folder, name, f'#!/bin/sh\nexec {command} "$@"\n')
    stand_ins = {SERVER: server.url, "PORTENT_TOKEN=…": f"PORTENT_TOKEN={server.token}", "/srv/": "srv/"}
    run_examples(page, release, folder, stand_ins, PORTENT_TOKEN=server.token, PORTENT_THREADS="1",
                 GOCACHE=str(ROOT / "build/go-cache"), GOFLAGS="-vet=off", GOPROXY="off")
