"""Random BASIC programs must print what a direct reading of the language's rules gives.

The compiler has several forms for a division, a loop and a jump, and several homes for a variable.
Each generator here returns BASIC text, and a function that does the same to a dict of variables.
"""

import operator
import random

import pytest

from program import tickwork, write_files

NAMES = ["a", "b", "c", "i", "j"]


class Jump(Exception):
    pass


class Failure(Exception):
    pass


def wrap(n):
    return (n + 2**63) % 2**64 - 2**63


def divide(a, b):
    if b == 0:
        raise Failure
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide,
             "MOD": lambda a, b: a - b * divide(a, b), "&&": operator.and_, "<": operator.lt, "=": operator.eq}


def bump(v):
    v["a"] = wrap(v["a"] + 1)
    return 3


def expression(chance, depth):
    kind = chance.random()
    if depth == 0 or kind < 0.2:
        if chance.random() < 0.04:
            return "Bump()", bump
        if chance.random() < 0.4:
            number = chance.choice([-7, -1, 0, 1, 2, 3, 10, 2**62])
            return f"({number})", lambda v: number
        name = chance.choice(NAMES)
        return name, lambda v: v[name]
    (left, first), (right, second) = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    if kind < 0.25:
        return f"({left} AND {right})", lambda v: int(first(v) != 0 and second(v) != 0)
    if kind < 0.3:
        return f"({left} OR NOT {right})", lambda v: int(first(v) != 0 or second(v) == 0)
    sign = chance.choice([*OPERATORS, "/", "MOD"])
    return f"({left} {sign} {right})", lambda v: wrap(int(OPERATORS[sign](first(v), second(v))))


def assignment(chance):
    name, (text, value) = chance.choice("abc"), expression(chance, 3)
    return f"{name} = {text}", lambda v: v.update({name: value(v)})


def jump(chance, is_in_loop):
    word = chance.choice(["EXIT", "CONTINUE", "EXIT", "CONTINUE", "GOTO done"] if is_in_loop else ["GOTO done"])
    text, test = expression(chance, 1)

    def run(v):
        if test(v):
            raise Jump(word)
    return f"IF {text} THEN {word}", run


def for_loop(chance, depth):
    counter, start, step = "ij"[depth % 2], chance.randint(-3, 4), chance.choice([1, 1, 2, -1, -3])
    name = chance.choice(NAMES)
    limit_text, limit = chance.choice([("5", lambda v: 5), ("-4", lambda v: -4),
                                       (f"{name} && 7", lambda v: v[name] & 7)])
    step_text = chance.choice([str(step), f"unit * {step}"])
    text, body = block(chance, depth - 1, True)

    def run(v):
        v[counter] = start
        while v[counter] <= limit(v) if step > 0 else v[counter] >= limit(v):
            try:
                body(v)
            except Jump as left:
                if left.args[0] == "EXIT":
                    break
                if left.args[0] != "CONTINUE":
                    raise
            v[counter] += step
    return f"FOR {counter} = {start} TO {limit_text} STEP {step_text}\n{text}\nNEXT", run


def try_block(chance, depth, is_in_loop):
    (body_text, body), (handler_text, handler), (cleanup_text, cleanup) = (
        block(chance, depth - 1, is_in_loop) for _ in range(3))

    def run(v):
        try:
            body(v)
        except Failure:
            handler(v)
        finally:
            cleanup(v)
    return f"TRY\n{body_text}\nCATCH\n{handler_text}\nFINALLY\n{cleanup_text}\nENDTRY", run


def block(chance, depth, is_in_loop):
    makers = [lambda: assignment(chance)] * 4 + [lambda: jump(chance, is_in_loop)]
    if depth > 0:
        makers += [lambda: for_loop(chance, depth)] * 3
        makers += [lambda: try_block(chance, depth, is_in_loop)]
    statements = [chance.choice(makers)() for _ in range(chance.randint(1, 3))]

    def run(v):
        for _, statement in statements:
            statement(v)
    return "\n".join(text for text, _ in statements), run


HOMES = {
    "main": "{body}",
    "subroutine": "GOSUB Part{n}\nPart{n}:\n{body}\nRETURN",
    "function": "Part{n}()\nFUNCTION Part{n}()\n{body}\nENDFUNCTION",
}


@pytest.mark.parametrize("home", HOMES)
def test_random_programs(tmp_path, home):
    chance = random.Random(home)
    parts, wanted = ["GLOBAL a, unit = 1\nFUNCTION Bump()\nINC a\nENDFUNCTION 3"], []
    for n in range(500):
        values = {name: chance.randint(-20, 20) for name in NAMES}
        text, run = block(chance, 2, False)
        body = "\n".join([*(f"{name} = {value}" for name, value in values.items()),
                          "TRY", text.replace("done", f"done{n}"), "CATCH", "b = 777", "ENDTRY", f"done{n}:",
                          "Console(" + ' + " " + '.join(f"Str({name})" for name in NAMES) + ")"])
        parts.append(HOMES[home].format(n=n, body=body))
        try:
            run(values)
        except Failure:
            values["b"] = 777
        except Jump:
            pass
        wanted.append(" ".join(str(values[name]) for name in NAMES))
    outcome = tickwork("run", write_files(tmp_path, {"main.bas": "\n".join(parts)}) / "main.bas", "--json")
    assert outcome.status == 0, outcome.err
    for part, (_, line), right in zip(parts[1:], outcome.logs, wanted, strict=True):
        assert line == right, part
