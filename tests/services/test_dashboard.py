"""The dashboard and the page of `explain --html`, in Chromium, against the real server."""
import re
import shutil
import subprocess
from urllib.parse import quote

import pytest
from selenium.webdriver import Keys

from browser import Browser
from conftest import Portent
from paths import RELEASE
from serving import Server, eventually
from shop_history import CAUSE_LINE, ERROR, FAILING, HOSTILE, PASSING, PROJECT, add_history, watch

SHOP = quote(PROJECT, safe="")
MILLION = 1_000_000


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    portent = Portent(RELEASE, tmp_path_factory.mktemp("history"))
    add_history(portent)
    return portent


@pytest.fixture
def shop(release, history):
    shutil.copy(history.store, release.store)
    release.env.update(PORTENT_PROJECT=PROJECT, PORTENT_DEFAULT_BRANCH="main")
    return release


@pytest.fixture
def server(release):
    """List it after `shop`, to have the history."""
    server = Server(release, release.store)
    yield server
    server.stop()


@pytest.fixture
def page(chromium, server):
    """A test fails if its pages logged an error or asked another server for anything."""
    chromium.emulate()
    chromium.open = lambda route="": chromium.driver.get(f"{server.url.rstrip('/')}/#/{route}")
    yield chromium
    complaints, requests = chromium.complaints(), chromium.requests()
    chromium.driver.get("about:blank")
    chromium.complaints()
    assert complaints == []
    own = (server.url, server.portent.folder.as_uri(), "data:")
    assert [url for url in requests if not url.startswith(own)] == []


def latest_failure(server):
    return server.get("/api/v1/runs", project=PROJECT, outcome="fail").json["runs"][0]["id"]


def assert_text_stayed_text(page):
    assert page.run("return document.querySelectorAll('main img, main script, a[href^=javascript]').length") == 0


def test_an_empty_server_says_what_to_run(server, page, release):
    page.open()
    assert page.see(".command code") == f"portent watch --server {server.url.rstrip('/')} --job tests -- make test"
    watch(release, "unit", PASSING, 0, "--project", "new")
    page.see("h3", "No job is running")
    for keys, command in [("gt", "tests import"), ("gc", "commits hotspots"), ("gd", "defects import")]:
        page.press(keys)
        page.see(".command code", f"portent {command} --server {server.url.rstrip('/')} --project new")


def test_runs_are_filtered_and_projects_switched(shop, server, page):
    watch(shop, "docs", PASSING, 0, "--project", "other")
    page.open(f"runs/{SHOP}")
    assert [row[0] for row in page.rows("Runs")] == ["Passed", "Failed", "Failed"] + ["Passed"] * 6
    assert page.rows("Runs")[0][1:3] == [HOSTILE, "topic"]
    assert_text_stayed_text(page)
    page.choose("#filter-outcome", "Failed")
    eventually(lambda: [row[1] for row in page.rows("Runs")] == ["unit" + ERROR] * 2)
    page.type("#filter-branch", "topic" + Keys.ENTER)
    page.see("h3", "No run matches")
    assert page.driver.current_url.endswith(f"#/runs/{SHOP}?outcome=fail&branch=topic")
    page.choose("#project", "other")
    page.see("a.lead", "docs")
    assert len(page.rows("Runs")) == 1


def test_each_view_shows_the_stored_values(shop, server, page):
    page.open(f"jobs/{SHOP}")
    assert page.rows("Jobs")[0][:6] == ["unit", "8", "2", "2 of 2", "0", "0"]
    page.press("gf")
    assert page.rows("Recurring failures")[0][:2] == [ERROR + "Last in unit on main", "2"]
    assert_text_stayed_text(page)
    page.press("gt")
    assert page.rows("Slow tests")[0][:2] == ["cart::checkout", "1 min 30 s"]
    assert page.rows("Flaky tests")[0][:2] == ["cart::<i>racetimed out", "1"]
    page.press("gc")
    risk = server.get("/api/v1/changes", project=PROJECT).json["changes"][0]["probability"]
    assert page.rows("Risky changes")[0][-1] == f"{risk:.0%}"
    assert page.texts("summary") == [HOSTILE]
    assert page.rows("Hotspots: files")[0][:2] == ["cart.c50% of 4 commits were fixes", "2"]
    assert_text_stayed_text(page)


def test_a_new_report_is_checked_and_stored(shop, server, page):
    page.open(f"defects/{SHOP}")
    assert len(page.rows("Defect reports")) == 3
    assert page.run("return [...document.querySelectorAll('td > a')].map(a => a.href)") == [
        "https://tracker.example/SHOP-1"]
    assert_text_stayed_text(page)
    page.type("[name=title]", "Wrong cart total after refund" + Keys.ENTER)
    page.see(".estimates li", "SHOP-1 Cart total is wrong after a refund")
    page.type("[name=id]", "SHOP-4")
    page.click("button", "Store")
    page.see("td", "SHOP-4 Wrong cart total after refund")


def test_a_run_shows_its_cause_and_takes_a_mark(shop, server, page):
    run = latest_failure(server)
    page.open(f"run/{SHOP}/{run}")
    page.see(f".line.key.selected[data-line='{CAUSE_LINE}']", "cause 1")
    assert all(FAILING[line - 1] == text for line, text in page.lines_in_sight().items())
    assert page.see(".causes pre") == ERROR
    assert_text_stayed_text(page)

    page.click(".curve")  # its middle, which is the middle of the log
    assert abs(int(page.driver.current_url.rpartition("/L")[2]) - len(FAILING) / 2) <= 2
    page.press("x")
    page.see(".curve[aria-label*='over time']")
    page.click(".line[data-line='22'] a")
    page.press("j")
    assert page.driver.current_url.endswith(f"#/run/{SHOP}/{run}/L23")

    page.click(f"#mark-{CAUSE_LINE}-wrong")
    page.see(f".line[data-line='{CAUSE_LINE}']", "not the cause")
    page.click("button", "This is the cause")
    page.see(".line[data-line='23']", "confirmed cause")
    marks = server.get(f"/api/v1/runs/{run}", project=PROJECT).json["marks"]
    assert [(mark["line"], mark["mark"]) for mark in marks] == [(CAUSE_LINE, "wrong"), (23, "right")]


def test_themes_shortcuts_and_narrow_screens(shop, server, page):
    page.emulate(width=360, scheme="dark")
    for route in (f"run/{SHOP}/{latest_failure(server)}", *(f"{view}/{SHOP}" for view in (
            "running", "runs", "jobs", "failures", "tests", "changes", "defects"))):
        page.open(route)
        page.see("nav [aria-current]", route[1:3])
        page.see("main:not([aria-busy]) h1")
        assert page.run("""return [...document.querySelectorAll("html, .card")]
            .filter(e => e.scrollWidth > e.clientWidth).length""") == 0, route
    background = "return getComputedStyle(document.body).backgroundColor"
    assert page.run(background) == "rgb(15, 17, 23)"
    page.press("t")
    assert page.run(background) == "rgb(245, 246, 248)"
    page.press("?")
    page.see("dialog", "Go to Defects")


def numbered(line):
    return ERROR if line == 700_000 else f"compiling unit {line}"


def check_a_million_lines(page):
    def in_sight(line):
        lines = eventually(lambda: line in (found := page.lines_in_sight()) and found)
        assert lines == {number: numbered(number) for number in range(min(lines), max(lines) + 1)}
        return min(lines)

    def scroll(change):
        page.run(f"const log = document.querySelector('.log'); log.scrollTop {change}")

    first = in_sight(123_456)
    scroll("+= 100")  # five lines, though the scroll bar is on another scale
    eventually(lambda: min(page.lines_in_sight()) == first + 5)
    scroll("= log.scrollHeight")
    in_sight(MILLION)
    scroll("= (log.scrollHeight - log.clientHeight) / 2")
    in_sight(MILLION // 2)
    scroll("= 0")
    in_sight(1)
    page.press("c")
    in_sight(700_000)
    page.type(".search input", "UNIT 99999")
    page.see(".matches", "1 of 11")
    page.press(Keys.ENTER)
    in_sight(999_990)
    assert page.see(".selected mark") == "unit 99999"
    assert len(page.texts(".line")) < 200


def test_a_million_lines_on_the_server(release, server, page):
    watch(release, "huge", map(numbered, range(1, MILLION + 1)), 1, "--project", PROJECT)
    page.open(f"run/{SHOP}/{latest_failure(server)}/L123456")
    check_a_million_lines(page)


def test_a_million_lines_in_one_file(release, page):
    log = "".join(numbered(line) + "\n" for line in range(1, MILLION + 1))
    release.run("explain", "-", "--failed", "--html", "log.html", input=log)
    page.driver.get((release.folder / "log.html").as_uri() + "#L123456")
    check_a_million_lines(page)


def test_a_stored_run_in_one_file(shop, page):
    shop.run("explain", "--job", "unit", "--html", "run.html")
    page.driver.get((shop.folder / "run.html").as_uri())
    page.see("h1", "Failedunit failed")
    page.see(".curve .outline")
    page.see(".card", "1 earlier run failed this way")
    assert page.lines_in_sight()[CAUSE_LINE] == page.see(".causes pre") == ERROR
    assert_text_stayed_text(page)
    assert page.texts("button.right") == []


def start_job(shop, server, job):
    return shop.popen("watch", "--server", server.url, "--job", job, "--branch", "main", "--", "sh", "-c",
                      "cat; exit 1", env={"PORTENT_STORE": str(shop.folder / f"{job}.db")}, text=True, bufsize=1,
                      stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def test_a_live_alert_leads_the_list_and_the_log_is_followed(shop, server, page):
    page.open(f"running/{SHOP}")
    page.see(".live-sign", "Live")
    with start_job(shop, server, "calm") as calm, start_job(shop, server, "unit") as job:
        for process in (calm, job):
            print(*FAILING[:20], sep="\n", file=process.stdin)
        page.see(".summary", "2 jobs running, 0 with an alert")
        page.driver.refresh()
        assert "2 jobs running" in page.see("main .card")  # the list is whole when it first shows
        page.see(".live-sign", "Live")
        print(*FAILING[20:22], sep="\n", file=job.stdin)
        page.see(".toast", "unit is likely to fail")
        page.see(".summary", "1 with an alert")
        assert [row[0] for row in page.rows("Running jobs")] == ["Alert", "Running"]
        page.click("a.lead", "unit")
        page.see(".line.warning", ERROR)
        print(*PASSING * 5, "the last line", sep="\n", file=job.stdin)
        eventually(lambda: page.lines_in_sight().get(223) == "the last line")
    page.see("h1", "Failedunit failed")
    page.see(".line.key, .causes pre", ERROR)


def test_it_reconnects_after_the_server_restarts(shop, server, page):
    page.open(f"running/{SHOP}")
    page.see(".live-sign", "Live")
    server.stop()
    page.see(".live-sign", "Reconnecting")
    page.press("gr")
    page.see("[role=alert]", "The server does not answer.")
    server.start()
    page.see(".live-sign", "Live")
    assert len(page.rows("Runs")) == 9
    assert all("Failed to load resource" in complaint for complaint in page.complaints())


def test_signing_in_with_a_read_token(shop, server, page):
    run, token = latest_failure(server), server.create_token("ann", "--project", PROJECT)
    eventually(lambda: server.get("/api/v1/session").json["required"])
    page.open(f"run/{SHOP}/{run}/L3")
    page.type("#token", "not a token" + Keys.ENTER)
    page.see(".sign-in .fault")
    assert all("401" in complaint for complaint in page.complaints())
    page.type("#token", token + Keys.ENTER)
    page.see(".line.selected", PASSING[2])
    assert page.texts("button.right") == []
    page.click("button", "Sign out")
    page.see("h1", "Sign in")
    assert page.texts(".line") == []


def test_a_local_run_shows_live_with_its_alert_on_the_curves_rise(shop, server, page):
    page.open(f"running/{SHOP}")
    page.see(".live-sign", "Live")
    with shop.popen("watch", "--job", "unit", "--", "sh", "-c", "cat; exit 1", stdin=subprocess.PIPE, text=True,
                    bufsize=1, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        page.see(".summary", "1 job running, 0 with an alert")
        print(*FAILING[:22], sep="\n", file=job.stdin)
        page.see(".toast", "unit is likely to fail")
        page.click("a.lead", "unit")
        page.see(".line.warning", ERROR)
        page.press("x")
        page.see(".curve[aria-label*='over time']")
        marker, outline = page.run("""return [document.querySelector('.curve .alert line').x1.baseVal.value,
            document.querySelector('.curve .outline').getAttribute('d')]""")
        steps = [(float(x), float(y)) for x, y in re.findall(r"H([\d.]+)V([\d.]+)", outline)]
        steepest = max(zip(steps, steps[1:]), key=lambda pair: pair[0][1] - pair[1][1])[1][0]
        assert marker == pytest.approx(steepest, abs=0.1)
    page.see("h1", "Failedunit failed")


def test_an_imported_run_has_a_curve_over_its_lines(shop, server, page):
    (shop.folder / "red").mkdir()
    (shop.folder / "red" / "1.log").write_text("\n".join(FAILING))
    shop.run("logs", "import", "--job", "unit", "--failing", "red")
    page.open(f"run/{SHOP}/{latest_failure(server)}")
    page.see(".curve .alert")
    page.press("x")
    page.see(".curve[aria-label*='over lines']")
    assert "after" not in page.see(".readout")


def test_a_line_marked_wrong_does_not_lead_the_causes(shop, server, page):
    run = latest_failure(server)
    shop.run("logs", "cause", run, 3, "wrong")
    page.open(f"run/{SHOP}/{run}")
    assert page.see(".causes pre") == ERROR
    assert page.texts(".causes header")[-1].startswith("Line 3 ruled out by a developer")
