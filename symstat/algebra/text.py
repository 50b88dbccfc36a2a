"""Expressions as the strings of the public dictionaries and of messages: Python syntax with SymPy's function names."""

from typing import Any

from sympy import Add, Basic, Expr, Mul
from sympy.printing.str import StrPrinter


class _Printer(StrPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, expr: Add, order: str | None = None) -> list[Expr]:
        """A positive term comes first: `1 - theta`, not `-theta + 1`."""
        terms = sorted(expr.args, key=_term_order)
        leading = next((term for term in terms if not _is_subtracted(term)), terms[0])
        return [leading, *(term for term in terms if term is not leading)]

    def _print_Dummy(self, expr: Any) -> str:
        return str(expr.name)

    def _print_Exp1(self, expr: Any) -> str:
        return "exp(1)"

    def _print_Relational(self, expr: Any) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"


def _is_subtracted(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _term_order(term: Expr) -> tuple[Any, ...]:
    """Higher powers first, then by the alphabet. SymPy's own order costs more than the derivation."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(term)]
    names = [
        (base.name, -exponent.p / exponent.q) for base, exponent in powers if base.is_Symbol and exponent.is_Rational
    ]
    return term.is_Number, sum(exponent for _, exponent in names), names


def as_text(expression: Basic) -> str:
    return str(_Printer({"order": "none"}).doprint(expression))
