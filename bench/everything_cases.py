"""What bench/everything times, and at which sizes."""
from typing import NamedTuple

# The small and the usual size of what users grow. The third size is ten times the usual one.
SIZES = {
    "runs": (200, 3000),  # in the store, with builds, commits and a big log in proportion
    "lines": (1000, 50_000),
    "logs": (40, 80),  # of one job
    "jobs": (5, 100),
    "commits": (500, 1000),
    "files": (1, 30),  # changed at once
    "tests": (50, 5000),
    "builds": (10, 100),
    "junit": (5, 200),  # files of 40 tests
    "reports": (100, 1000),
    "rows": (200, 10_000),
    "columns": (5, 30),
    "texts": (200, 3000),
}

EXEMPT = {
    "POST /api/v1/hooks/gitlab": "it only queues the following of a job at a CI service, which bench/ci_import times",
    "POST /api/v1/hooks/jenkins": "likewise",
}

# Label | what grows | arguments. A label starts with its command or route. {name} is an input of everything_inputs.py,
# and {new_name} a path that the row makes, which later rows read as {name}. A route's arguments are the store that is
# served, and a query or the name of its body. Rows with `--server` push and pull from an empty mirror.
TABLE = """
version                | runs    |
doctor                 | runs    | --store {shop}
completion             | runs    | bash
manual                 | runs    | {fresh}
init                   | junit   | {junit} --ci github
watch, true            | runs    | --job job-0 --branch main --store {shop} -- true
watch, a failure       | runs    | --job job-0 --branch main --store {shop} -- {fail} {short_log}
watch                  | lines   | --job j --branch main --store {new_watched} -- {fail} {log}
watch, with history    | logs    | --job j --branch main --store {learned} -- {fail} {short_log}
watch --server         | runs    | --job job-0 --branch main {team} -- cat {short_log}
explain                | lines   | {log} --store {fresh}
explain --against      | lines   | {log} --against {log} --store {fresh}
explain --html         | lines   | {log} --html {fresh} --store {fresh}
explain, stored        | lines   | --job j --store {watched}
explain, in a job      | runs    | {short_log} --job job-0 --store {shop}
verdict                | runs    | {failed} --store {shop}
verdict --server       | runs    | {failed} {team}
logs alias             | runs    | job-{number} job-199 --store {shop}
logs cause             | runs    | {failed} 1 right --store {shop}
logs import            | logs    | {history} --store {new_learned}
logs import, many jobs | jobs    | {jobs} --store {fresh}
logs import, one more  | runs    | {one_run} --keep-runs 0 --store {shop}
logs import --server   | runs    | {one_run} {team}
logs list              | runs    | --store {shop}
logs jobs              | runs    | --store {shop}
logs list --commit     | runs    | --commit {commit} --store {shop}
logs mark              | runs    | fail {failed} --store {shop}
logs mute              | runs    | noise-{number} --store {shop}
logs replay            | logs    | {history}
logs replay, many jobs | jobs    | {jobs}
logs show              | lines   | --job j --store {watched}
logs show, by id       | runs    | {failed} --store {shop}
logs study             | logs    | {history} --trials 3 --classifiers forest,boosting,logistic
logs train             | logs    | --job j --trials 3 --store {learned}
commits list, first    | commits | --repo {repository} --store {new_mined}
commits list           | commits | --repo {repository} --store {mined}
commits hotspots       | commits | --repo {repository} --store {mined}
commits origins        | commits | HEAD --repo {repository} --store {mined}
commits sample         | commits | --repo {repository} --store {mined}
commits classify       | texts   | {messages}
risk                   | commits | HEAD --repo {repository} --store {mined}
risk --working         | files   | --working --repo {edited} --store {edited}/.git/store.db
risk replay            | commits | --repo {repository}
risk replay, a table   | rows    | {table}
tests adapter          | runs    | pytest
tests import           | tests   | {suite} --branch main --changed a.c --store {new_tested}
tests import, files    | junit   | {junit} --store {fresh}
tests import, history  | builds  | {builds} --branch main --store {new_built}
tests import, one more | runs    | {short_suite} --run {number} --branch main --changed a.c --store {shop}
tests order            | tests   | --changed a.c --branch main --store {tested}
tests order, history   | builds  | --changed a.c --branch main --store {built}
tests order --server   | runs    | --changed a.c --branch main {team}
tests forecast         | tests   | --changed a.c --branch main --store {tested}
tests flaky            | runs    | --store {shop}
tests replay           | builds  | {builds}
defects import         | reports | {export} --store {new_tracker}
defects import, one    | reports | {one_report} --store {tracker}
defects replay         | reports | {export}
defects similar        | reports | --title debugger-crashes-on-breakpoint --store {tracker}
defects triage         | reports | --store {tracker}
defects triage --server | reports | --title debugger-crashes-on-breakpoint {triagers}
model audit            | rows    | {table} --label contains_bug
model audit, wide      | columns | {wide} --label label
model train            | rows    | {table} --label contains_bug -o {new_model}
model train, wide      | columns | {wide} --label label -o {new_wide_model}
model train, text      | texts   | {messages} --label bugfix -o {fresh}
model compare          | rows    | {table} --label contains_bug --learner boosting,logistic --resample none --folds 2
model evaluate         | rows    | {model} {table}
model inspect          | rows    | {model} {table}
model inspect, wide    | columns | {wide_model} {wide}
model predict          | rows    | {model} {table}
model predict, no reasons | rows | {model} {table} --reasons 0
retrain cause          | logs    | {labelled_logs} -o {fresh}
retrain fixes          | texts   | {messages} -o {fresh}
retrain live           | logs    | {history_data} -o {fresh}
retrain origins        | commits | {repository} -o {fresh}
retrain risk           | commits | {repository} -o {fresh}
retrain tests          | builds  | {builds_data} -o {fresh}
merge                  | runs    | {shop} --store {fresh}
merge, one run         | runs    | {one_run_store} --keep-runs 0 --store {shop}
merge --server         | runs    | {one_run_store} {team}
prune                  | runs    | --keep-runs {runs_to_keep} --store {shop_copy}
sync                   | runs    | {team}
token create           | runs    | name{number} --store {shop}
token list             | runs    | --store {shop}
token revoke           | runs    | {token_name} --store {shop}
serve, start           | runs    | {shop}
GET /healthz                        | runs    | {shop}
GET /metrics                        | runs    | {shop}
GET openapi.json                    | runs    | {shop}
POST session                        | runs    | {shop} sign_in
GET session                         | runs    | {shop}
DELETE session                      | runs    | {shop}
GET events                          | runs    | {shop}
GET projects                        | runs    | {shop}
GET runs                            | runs    | {shop} ?outcome=fail
GET runs/{run}                      | runs    | {shop}
GET runs/{run}/lines                | runs    | {shop} ?from=1500
GET runs/{run}/search               | runs    | {shop} ?q=segmentation
GET runs/{run}/log                  | runs    | {shop}
PUT runs/{run}/marks/{line}         | runs    | {shop} mark
DELETE runs/{run}/marks/{line}      | runs    | {shop}
GET jobs                            | runs    | {shop} ?days=366
GET failures                        | runs    | {shop} ?days=366
GET tests                           | runs    | {shop}
GET changes                         | runs    | {shop}
POST live                           | runs    | {shop} parcel
GET hotspots                        | commits | {ranked}
GET defects                         | reports | {tracker}
GET defects/search                  | reports | {tracker} ?q=debugger+crashes
POST defects/predict                | reports | {tracker} report
POST defects                        | reports | {tracker} numbered_report
GET models                          | runs    | {shop}
POST models/{model}/predict         | texts   | {shop} records
lsp, initialize        | commits |
lsp, diagnostics       | commits |
lsp, first risk        | commits |
lsp, risk after a save | commits |
lsp, code lens         | commits |
lsp, show the reasons  | commits |
"""
ROUTES_OF_RUNNERS = {f"POST /api/v1/sync/{name}" for name in ("pull", "push", "claim")}


class Case(NamedTuple):
    label: str
    grows: str
    words: list[str]

    @property
    def subject(self) -> str:
        """The command, or the route as the OpenAPI document has it."""
        name = self.label.split(",")[0].split(" --")[0]
        method, _, path = name.partition(" ")
        return f"{method} /api/v1/{path}" if method.isupper() and not path.startswith("/") else name


CASES = [Case(label.strip(), grows.strip(), words.split())
         for label, grows, words in (row.split("|") for row in TABLE.strip().splitlines())]
