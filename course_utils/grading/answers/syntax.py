"""Read a student's code without running it."""

import ast
import builtins
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

from .. import limits

_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
_DEFINITION = re.compile(r"^[ \t]*(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_CONVERSIONS = {"float", "int", "list", "round", "array", "asarray", "tensor", "partial"}
_ACCESSORS = {"reference", "item", "tolist", "numpy"}
# Python 3.11's parser and the warning filters each keep one state for all threads.
_ONE_AT_A_TIME = threading.Lock()


def parse(source: str) -> ast.Module | None:
    return _parse(source) if len(source) <= limits.CELL_CHARACTERS else None


@lru_cache(maxsize=512)
def _parse(source: str) -> ast.Module | None:
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


@lru_cache(maxsize=512)
def definitions(source: str) -> dict[str, bool]:
    """Each name that a cell binds, and whether it is given more than the dots of a blank."""
    tree = parse(source)
    if tree is None:
        return {function or value: True for function, value in _DEFINITION.findall(source)}
    return {name: not _is_blank(node) for node in _statements(tree) for name in _bound(node)}


@lru_cache(maxsize=512)
def loop_variables(source: str) -> set[str]:
    """The names that a cell binds only as the variable of a `for` loop."""
    statements = list(_statements(parse(source)))
    looped = {name for node in statements if isinstance(node, ast.For) for name in _bound(node)}
    return looped - {
        n for node in statements if not isinstance(node, ast.For) for n in _bound(node)
    }


def shape(source: str) -> str:
    """What Python makes of a cell, whatever its spacing."""
    tree = parse(source)
    return ast.dump(tree) if tree else ""


def has_words(source: str) -> bool:
    """Whether a code cell holds prose: bare, in a comment or in a string."""
    tree = parse(source)
    if tree is None:
        return bool(source.strip())
    values = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    texts = [*re.findall("#(.*)", source), *(each for each in values if isinstance(each, str))]
    # A short sentence may be Python by chance, as "it is overfitting" is.
    is_bare = all(isinstance(node, ast.Expr) for node in tree.body) and "(" not in source
    return bool(source.strip()) and (is_bare or len(" ".join(texts).split()) >= 3)


def only_defines(source: str) -> bool:
    """Whether a cell is made of imports, functions and plain values, and so is quick."""
    tree = parse(source)
    return tree is not None and all(
        isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
        or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.Lambda))
        for node in tree.body
    )


def imports(source: str) -> list[str]:
    nodes = _statements(parse(source))
    return [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def borrowed_names(sources: Iterable[str]) -> set[str]:
    """The names that, after these cells, only pass on something from course_utils."""
    borrowed: set[str] = set()
    own = set(vars(builtins))

    def is_borrowed(node: ast.AST | None) -> bool:
        match node:
            case ast.Name(id=name):
                return name in borrowed or ("*" in borrowed and name not in own)
            case ast.Attribute(value=ast.Call() as call, attr=attribute):
                return _is_import(call) or (attribute in _ACCESSORS and is_borrowed(call))
            case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.Lambda(body=inner):
                return is_borrowed(inner)
            case ast.Call() if _is_import(node):
                return True
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[first, *_]) if (
                name in _CONVERSIONS
            ):
                return is_borrowed(first)
            case ast.Call(func=function):
                return is_borrowed(function)
        return False

    def bind(name: str, is_ours: bool) -> None:
        own.add(name)
        (borrowed.add if is_ours else borrowed.discard)(name)

    def follow(scope: ast.AST | None) -> None:
        for node in _statements(scope):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias, name in zip(node.names, _bound(node), strict=True):
                    bind(name, _is_ours(getattr(node, "module", None) or alias.name))
            elif isinstance(node, ast.FunctionDef):
                outer = set(borrowed)
                for argument in node.args.args:
                    bind(argument.arg, False)
                follow(node)
                results = [s.value for s in _statements(node) if isinstance(s, ast.Return)]
                passes_on = bool(results) and all(map(is_borrowed, results))
                borrowed.clear()
                borrowed.update(outer)
                bind(node.name, passes_on)
            else:
                passes_on = isinstance(node, ast.Assign) and is_borrowed(node.value)
                for name in _bound(node):
                    bind(name, passes_on)

    for source in sources:
        follow(parse(source))
    return borrowed


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "course_utils"


def _is_import(call: ast.Call) -> bool:
    """Such as `import_module("course_utils.arithmetic")`."""
    values = (each.value for each in call.args if isinstance(each, ast.Constant))
    return any(isinstance(value, str) and _is_ours(value) for value in values)


def _statements(scope: ast.AST | None) -> Iterator[ast.stmt]:
    """The statements of one scope in order, those inside its loops and branches included."""
    for node in ast.iter_child_nodes(scope) if scope else ():
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, ast.expr | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _statements(node)


def _bound(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=targets):
            return _stored(targets)
        case ast.For(target=target):
            return _stored([target])
    return []


def _stored(targets: list[ast.expr]) -> list[str]:
    parts = (part for target in targets for part in ast.walk(target))
    return [n.id for n in parts if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def _is_blank(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(_is_blank, node.body))
    if isinstance(node, ast.FunctionDef):
        results = [each for each in _statements(node) if isinstance(each, ast.Return)]
        return bool(results) and all(map(_is_blank, results))
    value = getattr(node, "value", None)
    return isinstance(value, ast.Constant) and value.value is ...
