"""Python functions as mathematics, by latexify. What it would misprint is mended or refused."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from latexify.codegen import ExpressionCodegen
from latexify.exceptions import LatexifyError

from ..errors import BellmanError
from ..render.blocks import Algorithm
from ..render.shown import Document

Statement = tuple[int, str, str, str]  # depth, keyword, formula, closing keyword


class Expressions(ExpressionCodegen):  # type: ignore[misc]
    def show(self, node: ast.AST) -> str:
        return str(self.visit(node)).replace(r"\mathopen{}", "").replace(r"\mathclose{}", "")

    def visit_Call(self, node: ast.Call) -> str:
        if node.keywords:  # latexify would drop them
            raise LatexifyError(f"the keyword argument in {ast.unparse(node)} cannot be shown")
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        first = node.args[0] if node.args else None
        if isinstance(node.func, ast.Attribute) and not _is_module(node.func.value):
            # latexify would take x.sum() or x.transpose() for a function, and lose the x
            method = ast.Call(ast.Name(node.func.attr + " "), node.args, [])
            return rf"{self.enclosed(node.func.value)}.{self.visit(method)}"
        if name in ("max", "min", "sum") and isinstance(first, ast.GeneratorExp | ast.ListComp):
            if len(node.args) > 1:  # latexify would drop the start of a sum
                raise LatexifyError(f"the second argument in {ast.unparse(node)} cannot be shown")
            ranges = " ".join(rf"\{name}_{{{self.visit(loop)}}}" for loop in first.generators)
            return rf"{ranges} \left[ {self.visit(first.elt)} \right]"
        if name == "norm" and first and len(node.args) == 1:
            return rf"\left\| {self.visit(first)} \right\|"
        return str(super().visit_Call(node))

    def visit_BinOp(self, node: ast.BinOp) -> str:
        """In `sum(...) * x` and `max(...) ** 2`, the operator must not seem to reach further."""
        if isinstance(node.op, ast.Mult | ast.MatMult | ast.Pow) and _has_loop(node.left):
            node = ast.BinOp(ast.Tuple([node.left]), node.op, node.right)
        if isinstance(node.op, ast.MatMult):  # latexify would write it as it writes *
            sides = (
                ast.Tuple([x]) if isinstance(x, ast.BinOp) else x for x in (node.left, node.right)
            )
            return r" \mathbin{@} ".join(map(self.visit, sides))
        return str(super().visit_BinOp(node))

    def visit_Subscript(self, node: ast.Subscript) -> str:
        """latexify would drop the brackets of (R + gamma * V)[s]."""
        indices: list[ast.expr] = []
        value: ast.expr = node
        while isinstance(value, ast.Subscript):
            indices[:0] = value.slice.elts if isinstance(value.slice, ast.Tuple) else [value.slice]
            value = value.value
        return f"{{{self.enclosed(value)}}}_{{{', '.join(map(self.visit, indices))}}}"

    def enclosed(self, node: ast.expr) -> str:
        return str(
            self.visit(node if isinstance(node, ast.Name | ast.Attribute) else ast.Tuple([node]))
        )

    def visit_Name(self, node: ast.Name) -> str:
        node = ast.Name(node.id.rstrip("_") or node.id)  # lambda_ avoids a keyword
        stem, _, index = node.id.partition("_")
        if node.id == "inf":
            return r"\infty"
        if len(stem) == 1 and index.isalnum():
            return f"{{{stem}_{{{super().visit_Name(ast.Name(index))}}}}}"
        return str(super().visit_Name(node))

    def visit_Constant(self, node: ast.Constant) -> str:
        if isinstance(node.value, str | bytes):
            raise LatexifyError("text in quotes cannot be shown")
        return str(super().visit_Constant(node))


def _is_module(node: ast.expr) -> bool:
    return ast.unparse(node).split(".")[0] in ("np", "numpy", "math", "scipy")


def _has_loop(node: ast.expr) -> bool:
    last = node.right if isinstance(node, ast.BinOp) else node
    return isinstance(last, ast.Call) and any(
        isinstance(x, ast.GeneratorExp | ast.ListComp) for x in last.args
    )


def _statements(
    body: Sequence[ast.stmt], depth: int, show: Callable[[ast.AST], str]
) -> Iterator[Statement]:
    for node in body:
        match node:
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield depth, "", rf"{show(target)} \gets {show(value)}", ""
            case ast.AugAssign(target, operator, value):
                yield (
                    depth,
                    "",
                    rf"{show(target)} \gets {show(ast.BinOp(target, operator, value))}",
                    "",
                )
            case ast.Return(value):
                yield depth, "return", show(value) if value else "", ""
            case ast.Break() | ast.Continue():
                yield depth, type(node).__name__.lower(), "", ""
            case ast.While(test, inner, []):
                yield depth, "while", show(test), "do"
                yield from _statements(inner, depth + 1, show)
            case ast.For(target, source, inner, []):
                yield depth, "for", rf"{show(target)} \in {show(source)}", "do"
                yield from _statements(inner, depth + 1, show)
            case ast.If(test, inner, otherwise):
                yield depth, "if", show(test), "then"
                yield from _statements(inner, depth + 1, show)
                yield from [(depth, "else", "", "")] * bool(otherwise)
                yield from _statements(otherwise, depth + 1, show)
            case _:
                raise LatexifyError(f"`{ast.unparse(node).splitlines()[0]}` cannot be shown")


def algorithm(function: Callable[..., Any]) -> Algorithm:
    show = Expressions(use_math_symbols=True).show
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        if not isinstance(definition, ast.FunctionDef):
            raise LatexifyError("it is not made with def")
        parameters = [
            *definition.args.posonlyargs,
            *definition.args.args,
            *definition.args.kwonlyargs,
        ]
        head = ast.Call(ast.Name(definition.name + " "), [ast.Name(p.arg) for p in parameters], [])
        lines = list(_statements(definition.body, 1, show))
    except (LatexifyError, OSError, TypeError, SyntaxError) as error:
        raise BellmanError(
            f"{getattr(function, '__name__', 'this')} cannot be typeset: {error}"
        ) from None
    body = [node for node in definition.body if not isinstance(node, ast.Expr)]
    source = f"def {definition.name}({', '.join(p.arg for p in parameters)}):\n"
    source += textwrap.indent("\n".join(map(ast.unparse, body)), "    ")
    if [keyword for _, keyword, _, _ in lines] == ["return"]:
        return Algorithm([(0, "", f"{show(head)} = {lines[0][2]}", "")], source)
    return Algorithm([(0, "function", show(head), ""), *lines], source)


def typeset(function: Callable[..., Any]) -> Document:
    """Your own backup or solver as mathematics. Its source is read, never run."""
    return Document("", [algorithm(function)])
