"""What `explain --html` writes. tests/services/test_dashboard.py opens it in a browser."""
import base64
import json
import re
import zlib

LOG = "start\n\x1b[31mred\x1b[0m\n10%\r100%\n\nerror: no </script><!-- here\n"


def read_page(path):
    html = path.read_text()
    page = json.loads(re.search(r'<script id="page"[^>]*>(.*?)</script>', html)[1])
    blocks = re.findall(r'<script class="block"[^>]*>(.*?)</script>', html)
    return page, [line for block in blocks for line in json.loads(zlib.decompress(base64.b64decode(block)))]


def test_a_log_is_packed_as_a_terminal_shows_it(portent):
    result = portent.json("explain", "-", "--failed", "--html", "page.html", input=LOG)
    page, lines = read_page(portent.folder / "page.html")
    assert lines == ["start", "red", "100%", "", "error: no </script><!-- here"]
    assert page["run"]["lines"] == 5
    assert [cause["line"] for cause in page["causes"]] == [cause["line"] for cause in result["causes"]]
    assert "<!--" not in (portent.folder / "page.html").read_text()


def test_secrets_stay_out(portent):
    secret = "zq81Lm0PxvT4hhw2"
    portent.run("explain", "-", "--html", "page.html", input=f"error: bad {secret}\n", env={"DEPLOY_TOKEN": secret})
    _, lines = read_page(portent.folder / "page.html")
    assert lines[0].startswith("error: bad ")
    assert secret not in lines[0] + (portent.folder / "page.html").read_text()


def test_a_stored_run_keeps_its_line_numbers_where_the_middle_was_dropped(portent):
    log = "".join(f"line {number} of a long log\n" for number in range(1, 200_001))
    portent.run("watch", "--job", "long", "--max-log-size", "2MB", "--", "sh", "-c", "cat; exit 1", input=log, status=1)
    portent.run("explain", "--job", "long", "--html", "page.html")
    page, lines = read_page(portent.folder / "page.html")
    assert page["run"]["lines"] == len(lines) == 200_000
    assert (lines[0], lines[100_000], lines[-1]) == ("line 1 of a long log", None, "line 200000 of a long log")


def test_a_page_that_cannot_be_written_is_an_error(portent):
    assert "missing/page.html" in portent.error("explain", "-", "--html", "missing/page.html", input=LOG)


def test_the_page_never_replaces_an_input(portent):
    (portent.folder / "build.log").write_text(LOG)
    for inputs in (["build.log"], ["-", "--against", "build.log"]):
        assert "is an input" in portent.error("explain", *inputs, "--html", "./build.log")
    assert (portent.folder / "build.log").read_bytes() == LOG.encode()
