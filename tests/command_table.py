"""The command table, as --help shows it."""
import re


def commands(portent):
    return re.findall(r"^  ([a-z]+(?: [a-z-]+)?)  +\S", portent.run("--help").stdout, re.M)


def options(portent, command):
    """Each long option, with its help text on one line."""
    listed = portent.run(*command.split(), "--help").stdout.partition("\nOptions\n")[2]
    return dict(re.findall(r"^  (?:-\w, )?(--[a-z0-9-]+)(.*)", re.sub(r"\n {4,}", " ", listed), re.M))


def offers(portent, *words):
    """What a shell is told to offer for the last word."""
    kind, *lines = portent.run("completion", "--next", "--", *words).stdout.splitlines()
    return [line.split("\t")[0] for line in lines] if kind == "words" else kind
