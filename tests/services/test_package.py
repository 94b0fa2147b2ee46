"""The self-contained program needs only glibc 2.17."""
import re
import subprocess

from paths import PACKAGE, ROOT


def test_it_names_only_glibc():
    headers = subprocess.check_output(["objdump", "-p", PACKAGE / "portent"], text=True)
    needed = {name.split(".")[0] for name in re.findall(r"NEEDED +(\S+)", headers) if not name.startswith("ld-")}
    assert "libc" in needed and needed <= {"libc", "libm", "libpthread", "libdl", "librt", "libutil"}
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 17


def test_it_watches_and_stores_on_that_glibc(portent):
    libraries = next(ROOT.glob("build/conda/glibc/*/sysroot/lib64"))
    # A copy that names the old loader, which cannot start a position-independent program given as its argument.
    loader = next(libraries.glob("ld-linux*"))
    (portent.folder / "ld").symlink_to(loader)
    old = portent.folder / "old"
    old.write_bytes(re.sub(rb"/lib(64)?/ld-linux[^\0]+", lambda path: b"ld".ljust(len(path[0]), b"\0"),
                           (PACKAGE / "portent").read_bytes(), count=1))
    old.chmod(0o755)
    portent.program = str(old)
    portent.env["LD_LIBRARY_PATH"] = str(libraries)
    portent.run("watch", "--job", "j", "--", old, "explain", "gone.log", status=1)
    assert [run["outcome"] for run in portent.rows("logs", "list")] == ["fail"]
    assert "gone.log" in portent.run("logs", "show").stdout
