"""Runs the release program under a cap on memory and processor time, and makes large inputs cheaply."""
import gzip
import subprocess

KB, MB = 1 << 10, 1 << 20


def capped(release, command, content=None, megabytes=512, seconds=20, name="input"):
    """`content` goes to a file, and to standard input. The cap on data leaves out what is merely reserved."""
    path = release.folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content or b"")
    with path.open("rb") as stdin:
        return subprocess.run(["prlimit", f"--data={megabytes * MB}", f"--cpu={seconds}", release.program,
                               *command.split()], cwd=release.folder, env={**release.env, "PORTENT_THREADS": "2"},
                              stdin=stdin, capture_output=True, text=True, errors="replace")


def padded(text, size, filler=" "):
    """gzip of `text` and then `filler`, `size` bytes in all."""
    whole, left = divmod(size - len(text), MB)
    return gzip.compress((text + filler * left).encode()) + gzip.compress(filler.encode() * MB) * whole


def zstd_of_spaces(size, window_log=17):
    """Blocks that each repeat one byte."""
    blocks = size // (128 * KB)
    return b"\x28\xb5\x2f\xfd\x00" + bytes([window_log - 10 << 3]) + b"".join(
        (128 * KB << 3 | 2 | (block == blocks - 1)).to_bytes(3, "little") + b" " for block in range(blocks))
