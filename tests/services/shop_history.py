"""A small team's history, made with the program's own commands."""
import csv
import subprocess

PROJECT = "acme/shop"
HOSTILE = "</script><img src=x onerror=alert(1)><b>&amp;</b>"
ERROR = "cart.c:88: error: assertion failed: total == 1250 " + HOSTILE
PASSING = [f"checking {part} {case} ... ok" for part in ("cart", "price", "stock", "tax") for case in
           ("empty", "single", "many", "large", "rounding", "refund", "currency", "limit", "order", "merge")]
FAILING = PASSING[:20] + [ERROR, "FAILED: cart total"] + PASSING[20:] + ["make: *** [check] Error 1"]
CAUSE_LINE = 21
REPORTS = [("SHOP-1", "Cart total is wrong after a refund", "https://tracker.example/SHOP-1"),
           ("SHOP-2", "Stock page crashes on " + HOSTILE, "javascript:alert(1)"),
           ("SHOP-3", "Tax rounding differs between invoices", "")]


def watch(portent, job, lines, status, *options):
    """A failing run goes on for a moment, so that its alert comes before its end."""
    portent.run("watch", "--job", job, *options, "--", "sh", "-c", f"cat; sleep {0.7 * status}; exit {status}",
                input="\n".join(lines) + "\n", status=status)


def add_runs(portent):
    for number in range(1, 9):
        failed = number > 6
        watch(portent, "unit", FAILING if failed else PASSING, int(failed), "--run", number, "--branch", "main",
              "--commit", f"{number:x}" * 40)
    watch(portent, HOSTILE, PASSING, 0, "--branch", "topic")


def add_tests(portent):
    (portent.folder / "report.xml").write_text("""<testsuite>
        <testcase classname="cart" name="checkout" time="90"/>
        <testcase classname="cart" name="&lt;i&gt;race" time="2"><flakyFailure message="timed out"/></testcase>
        </testsuite>""")
    portent.run("tests", "import", "report.xml", "--branch", "main")


def add_changes(portent):
    repo = portent.folder / "repo"
    repo.mkdir()
    git = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    subprocess.run([*git, "init", "-qb", "main"], cwd=repo, env=portent.env, check=True)
    for size, subject in enumerate(["Add the cart", "Fix a crash in the cart", "Fix a bug in totals", HOSTILE], 1):
        (repo / "cart.c").write_text("".join(f"int total{line} = {size};\n" for line in range(10 * size)))
        for command in (["add", "."], ["commit", "-qm", subject]):
            subprocess.run(git + command, cwd=repo, env=portent.env, check=True)
    portent.run("risk", "HEAD", cwd=repo)
    portent.run("commits", "hotspots", cwd=repo)


def add_defects(portent):
    with (portent.folder / "reports.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "title", "web_url", "created"),
                                    *((*report, f"2024-03-0{day}") for day, report in enumerate(REPORTS, 1))])
    portent.run("defects", "import", "reports.csv")


def add_history(portent):
    portent.env.update(PORTENT_PROJECT=PROJECT, PORTENT_DEFAULT_BRANCH="main")
    for add in (add_runs, add_tests, add_changes, add_defects):
        add(portent)
