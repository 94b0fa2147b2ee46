"""Each way of installing gives a program that does the main job outside the checkout, with no optional library."""
import gzip
import os
import re
import shutil
import subprocess

import pytest

from command_table import commands, options
from optional_libraries import optional_libraries, without_optional_libraries
from paths import PACKAGE, ROOT


def output(*command, **settings):
    done = subprocess.run(command, text=True, capture_output=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def main_job(portent):
    output(ROOT / "packaging/try-main-job", portent.program, env=portent.env, cwd=portent.folder)


@pytest.fixture(scope="module")
def package():
    (path,) = PACKAGE.glob("portent_*.deb")
    return path


@pytest.fixture(scope="module")
def unpacked(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    output("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


def test_meson_install_from_a_clone_without_the_optional_headers(release):
    source, build, prefix = (release.folder / name for name in ("source", "build", "prefix"))
    output("git", "clone", "-q", "--depth=1", ROOT.as_uri(), source)
    # Unoptimised, since that compiles in a fraction of the time.
    output("meson", "setup", build, source, "--prefix", prefix, "--buildtype=plain", "-Dwerror=true",
           "-Doptional_libraries=disabled", env={**os.environ, "CC": "cc"})  # and no compiler cache, which would miss
    output("meson", "install", "-C", build)
    assert not re.search(r"/(curl|microhttpd|libpq-fe|svm|cblas|lapacke)\.h", "\n".join(
        line for line in output("ninja", "-C", build, "-t", "deps").splitlines() if "/src/" not in line))
    shutil.rmtree(source)
    shutil.rmtree(build)

    release.program = str(prefix / "bin/portent")
    main_job(release)
    for name in ("man/man1/portent-watch.1", "bash-completion/completions/portent", "zsh/site-functions/_portent",
                 "fish/vendor_completions.d/portent.fish", "doc/portent/LICENSE", "doc/portent/CHANGELOG.md"):
        assert (prefix / "share" / name).stat().st_size
    assert "install libmicrohttpd-dev" in release.error("serve", "--listen", "127.0.0.1:0")
    assert "install libpq-dev" in release.error("logs", "list", "--store", f"postgresql:///none?host={release.folder}")
    assert "install libsvm-dev" in release.run("doctor").stdout


@pytest.mark.parametrize("way", ["deb", "self-contained"])
def test_a_packaged_program_does_the_main_job(release, unpacked, way):
    release.program = shutil.copy(unpacked / "bin/portent" if way == "deb" else PACKAGE / "portent", release.folder)
    release.env.update(without_optional_libraries(release, release.folder / "libraries"))
    main_job(release)
    assert "install the package libmicrohttpd12" in release.error("serve", "--listen", "127.0.0.1:0")


def test_the_package_requires_only_the_core(release, package):
    def field(*names):
        return set(re.findall(r"(?:^|, )([a-z][^ ,\n]*)", "".join(output("dpkg-deb", "-f", package, name)
                                                                  for name in names), re.M))

    optional = set(optional_libraries(release))
    assert len(optional) >= 6 and optional <= field("Recommends", "Suggests")
    assert {"libc6", "libsqlite3-0"} <= field("Depends") and not optional & field("Depends")


def test_lintian_finds_nothing(package):
    # The next test reads the man pages; the maintainer's address is that of the last commit.
    assert not output("lintian", "--allow-root", "--fail-on", "error,warning", "--dont-check-part",
                      "documentation/manual,fields/mail-address", package)


def test_each_command_has_a_clean_man_page_with_its_options(release, unpacked):
    def render(name):
        page = unpacked / f"share/man/man1/{name}.1.gz"
        done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=100n"], capture_output=True,
                              input=gzip.decompress(page.read_bytes()), check=True)
        assert not done.stderr, name
        return done.stdout.decode()

    names, main = commands(release), render("portent")
    assert len(list(unpacked.glob("share/man/man1/*"))) == len(names) + 1
    for command in names:
        assert re.search(rf"^ +{command}\b", main, re.M)
        assert set(options(release, command)) <= set(re.findall(r"--[a-z0-9-]+", render(
            "portent-" + command.replace(" ", "-"))))
    shown = subprocess.run(["man", "--warnings", "portent", "watch"], capture_output=True, text=True, check=True,
                           env={"PATH": os.environ["PATH"], "MANPATH": unpacked / "share/man", "LANG": "C.UTF-8"})
    assert "  portent watch -- make test\n" in shown.stdout and not shown.stderr
