"""The pages under docs, whose examples the tests run."""

import re

import dev

DOCS = dev.ROOT / "docs"


def read_page(name):
    return (DOCS / name).read_text("utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", read_page(name), re.DOTALL)
