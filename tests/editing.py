"""A small project with CI runs, and an editor's side of the Language Server Protocol."""
import json
import queue
import subprocess
import threading
import time

PATIENCE = 60
SOURCE = "".join(f"int step_{name}(void);\n" for name in "abcdef") + '\t return "é😀" + totl;\n}\n'
NAME = "src/ledger.c"
FAULT = "/builds/team/shop/src/ledger.c:7:12: error: 'totl' undeclared"


class Project:
    """A repository on the branch `topic`, in a folder whose name a URI must escape."""

    def __init__(self, portent):
        self.portent = portent
        self.root = portent.folder / "my shöp #1"
        self.file = self.root / NAME
        self.runs = 0
        self.file.parent.mkdir(parents=True)
        self.file.write_text(SOURCE)
        self.git("init", "-q", "-b", "main")
        self.commit()
        self.git("checkout", "-q", "-b", "topic")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments]
        return subprocess.run(command, cwd=self.root, env=self.portent.env, check=True, capture_output=True,
                              text=True).stdout.strip()

    def commit(self):
        self.git("add", "-A")
        # Long ago, so that the seconds which a test takes do not move the file's age, and with it the risk.
        self.git("commit", "-q", "-m", "Add the ledger", "--date", "2001-01-01T00:00:00Z")

    def job(self, script, job="build"):
        """The arguments and variables of the next CI job."""
        self.runs += 1
        env = {"GITLAB_CI": "true", "CI_JOB_NAME": job, "CI_JOB_ID": str(self.runs), "CI_COMMIT_REF_NAME": "topic",
               "CI_COMMIT_SHA": self.git("rev-parse", "HEAD")}
        return ("watch", "--", "sh", "-c", script), env

    def run_job(self, text=FAULT, status=1, job="build", **variables):
        arguments, env = self.job(f'echo compiling; echo "$SAID"; exit {status}', job)
        self.portent.run(*arguments, env={**env, "SAID": text, **variables}, status=status)


class Editor:
    def __init__(self, portent, *options, **popen):
        self.process = portent.popen("lsp", *options, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self.inbox, self.seen, self.diagnostics, self.requests = queue.Queue(), [], {}, 0
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        while header := self.process.stdout.readline():
            assert self.process.stdout.readline() == b"\r\n"
            self.inbox.put(json.loads(self.process.stdout.read(int(header.removeprefix(b"Content-Length: ")))))

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, body):
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method, params=None, **more):
        message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **more}
        self.send(json.dumps(message, ensure_ascii=False).encode())

    def next(self, wanted):
        """Takes in messages until one is `wanted`."""
        deadline = time.monotonic() + PATIENCE
        while True:
            message = self.inbox.get(timeout=max(deadline - time.monotonic(), 0))
            self.seen.append(message)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            if wanted(message):
                return message

    def told(self, method):
        earlier = [message for message in self.seen if message.get("method") == method]
        return (earlier[-1] if earlier else self.next(lambda message: message.get("method") == method)).get("params")

    def ask(self, method, params=None):
        self.requests += 1
        self.notify(method, params, id=f"q{self.requests}")
        return self.next(lambda message: message.get("id") == f"q{self.requests}")

    def start(self, root, able=True):
        abilities = {"workspace": {"codeLens": {"refreshSupport": able}}, "window": {"showDocument": {"support": able}}}
        reply = self.ask("initialize", {"rootUri": root.as_uri(), "capabilities": abilities})
        self.notify("initialized")
        return reply["result"]

    def open(self, path, uri=None):
        self.notify("textDocument/didOpen", {"textDocument": {"uri": uri or path.as_uri(), "text": path.read_text()}})

    def save(self, path, text):
        path.write_text(text)
        self.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def lenses(self, path):
        reply = self.ask("textDocument/codeLens", {"textDocument": {"uri": path.as_uri()}})
        return [lens["command"] for lens in reply["result"]]

    def lenses_when(self, path, wanted):
        deadline = time.monotonic() + PATIENCE
        while not wanted(lenses := self.lenses(path)):
            assert time.monotonic() < deadline, lenses
            time.sleep(0.05)
        return lenses

    def diagnostics_when(self, uri, wanted=bool):
        def ready(_=None):
            return uri in self.diagnostics and wanted(self.diagnostics[uri])
        if not ready():
            self.next(ready)
        return self.diagnostics[uri]

    def end(self):
        assert self.ask("shutdown")["result"] is None
        self.notify("exit")
        assert self.process.wait(PATIENCE) == 0

    def __enter__(self):
        return self

    def __exit__(self, failed, *_):
        try:
            if not failed and self.process.poll() is None:
                self.end()
        finally:
            self.process.kill()
            self.process.wait()
