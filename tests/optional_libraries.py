"""A machine on which no optional library loads."""
import re


def optional_libraries(portent):
    """Each Debian package, with its library's file name."""
    checks = portent.json("doctor")["checks"]
    return {row["check"]: row["finding"].split(",")[0] for row in checks if re.match(r"lib\w+\.so", row["finding"])}


def without_optional_libraries(portent, folder):
    """The variables that put an empty file in each library's place. Programs that link one would fail under them."""
    folder.mkdir(exist_ok=True)
    for name in optional_libraries(portent).values():
        (folder / name).touch()
    return {"LD_LIBRARY_PATH": str(folder)}
