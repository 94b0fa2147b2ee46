"""Inputs that benchmarks make up."""
import random
import subprocess
from pathlib import Path
from xml.sax.saxutils import quoteattr

TRACE = "".join(f"\tat com.example.shop.Cart.total(Cart.java:{line})\n" for line in range(30))


def write_junit(path: Path, names: list[str], first: int, count: int) -> Path:
    """One test in a hundred fails, and one in ten prints something."""
    with path.open("w") as file:
        print(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="suite{first}" tests="{count}">', file=file)
        for index in range(first, first + count):
            owner = quoteattr(f"{names[index // 20 % len(names)]}{index // 20}")
            case = f'  <testcase name="handlesCase{index}" classname={owner} time="{index * 7919 % 5000 / 1000}"'
            if index % 100 == 0:
                print(f'{case}><failure message="expected &lt;{index}&gt;">{TRACE}</failure></testcase>', file=file)
            elif index % 10 == 0:
                print(f"{case}><system-out><![CDATA[{'INFO started' * 30}]]></system-out></testcase>", file=file)
            else:
                print(f"{case}/>", file=file)
        print("</testsuite>", file=file)
    return path


def write_repository(root: Path, messages: list[str]) -> Path:
    """A commit for each message, six hours apart. Files grow in number with the commits, and the newer ones change
    most. One commit in eight, and the last, names the commit that wrote a line it replaces in a `Fixes:` trailer."""
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    dice = random.Random(1)
    files: list[list[tuple[int, str]]] = []
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as git:
        assert git.stdin and git.stdout
        for number, message in enumerate(messages, 1):
            def write_lines(count: int) -> list[tuple[int, str]]:
                return [(number, f"    total += price_{dice.randrange(9999)}(basket);\n") for _ in range(count)]

            touched, origin = set(), 0
            for _ in range(dice.choice((1, 1, 2, 5)) if files else 0):
                touched.add(index := len(files) - 1 - int(len(files) * dice.random() ** 3))
                start = dice.randrange(len(files[index]))
                origin = files[index][start][0]
                files[index][start:start + dice.randint(1, 6)] = write_lines(dice.randint(1, 12))
            if number % 4 == 1:
                touched.add(len(files))
                files.append(write_lines(dice.randint(20, 200)))
            if 0 < origin < number and (number % 8 == 0 or number == len(messages)):
                git.stdin.write(b"get-mark :%d\n" % origin)
                git.stdin.flush()
                message = f"Fix the total\n\nFixes: {git.stdout.readline().decode()}"
            author = dice.randrange(30)
            git.stdin.write(b"commit refs/heads/main\nmark :%d\ncommitter Dev %d <dev%d@example.com> %d +0000\n"
                            % (number, author, author, 1_400_000_000 + number * 21600) + data_block(message))
            for index in touched:
                git.stdin.write(b"M 644 inline src/part%d/file%d.c\n" % (index // 25, index)
                                + data_block("".join(text for _, text in files[index])))
    subprocess.run(["git", "checkout", "-q", "main"], cwd=root, check=True)
    return root


def data_block(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())
