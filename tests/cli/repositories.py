"""Small git repositories for tests."""
import os
import subprocess

DAY = 86400


class Repo:
    def __init__(self, folder, *options):
        self.folder, self.day = folder, 0
        folder.mkdir()
        self.git("init", "-q", "-b", "main", *options)

    def git(self, *arguments, who="ann"):
        date = f"{1600000000 + self.day * DAY} +0000"
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": who, f"GIT_{role}_EMAIL": f"{who}@example.com", f"GIT_{role}_DATE": date}
        return subprocess.run(["git", *map(str, arguments)], cwd=self.folder, env=env, check=True, text=True,
                              errors="replace", capture_output=True).stdout.strip()

    def commit(self, message, files, who="ann"):
        self.day += 1
        for name, lines in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(lines if isinstance(lines, bytes) else "".join(f"{line}\n" for line in lines).encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, who=who)
        return self.git("rev-parse", "HEAD")


def code(name, count=10):
    return [f"    {name}_{number}(state);" for number in range(count)]
