"""The commands' options as keywords: --block-size 64 is block_size=64."""

import os
from collections.abc import Mapping, Sequence
from typing import TypedDict

File = str | os.PathLike[str]
Words = str | Sequence[str]


class Options(TypedDict, total=False):
    function: str
    call: str
    type: Words
    op: Words
    format: str
    reference: str
    operand_type: str
    fields: Words
    operand_fields: Words
    include: File | Sequence[File]
    returns: str
    nan: str
    space: Words
    scope: str
    order: str
    collective: str
    values: str
    ulp: int
    block_size: int
    scenario: str
    setup: str
    verify: str
    grid: int
    block: int
    name: str

    flags: Sequence[str]  # for nvcc
    arch: Words
    nvcc: File
    ccbin: File
    compile_commands: File
    prebuilt: File
    torch: bool

    only: Words
    subject: Words
    engine: str
    device: int
    jobs: int
    seed: int
    time: str
    strict: bool
    allow: Words
    deny: Words
    cases: int
    history_calls: int
    histories: int
    exhaustive: bool
    recipe: str
    lanes: int

    save: File
    write: File
    json: File
    junit: File
    html: File
    sarif: File


def arguments_for(options: Mapping[str, object]) -> list[str]:
    arguments = []
    for keyword, value in options.items():
        option = "--" + keyword.replace("_", "-")
        if value is True:
            arguments.append(option)
        elif value is not False and value is not None:
            values = value if isinstance(value, list | tuple) else [value]
            arguments += [f"{option}={each}" for each in values]
    return arguments
