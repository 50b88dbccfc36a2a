"""Expressions as the strings of the public dictionaries and of messages: Python syntax with SymPy's function names."""

from typing import Any

from sympy import Add, Basic, Expr, Mul, S
from sympy.printing.str import StrPrinter


class _Printer(StrPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, expr: Add, order: str | None = None) -> list[Expr]:
        """Falling powers, unless that opens with a minus: `theta**2 + 1`, but `1 + theta - theta**2`."""
        terms = sorted(expr.args, key=_term_order)
        if _is_subtracted(terms[0]) and not _is_subtracted(terms[-1]) and terms[-1].is_Number:
            terms.reverse()
        leading = next((term for term in terms if not _is_subtracted(term)), terms[0])
        return [leading, *(term for term in terms if term is not leading)]

    def _print_Mul(self, expr: Any) -> str:
        constant, rest = expr.as_coeff_Mul(rational=True)
        sides: tuple[list[Expr], list[Expr]] = ([], [])
        for factor in sorted(Mul.make_args(rest), key=_factor_order):
            below = bool(factor.is_Pow and factor.exp.is_Number and factor.exp < 0)
            sides[below].append(factor.base**-factor.exp if below else factor)
        above, below_line = (
            self._factors(number, side) for number, side in zip((abs(constant.p), constant.q), sides, strict=True)
        )
        denominator = "*".join(below_line)
        denominator = f"/({denominator})" if len(below_line) > 1 else f"/{denominator}" if below_line else ""
        return f"{'-' * (constant.p < 0)}{'*'.join(above) or 1}{denominator}"

    def _factors(self, number: int, factors: list[Expr]) -> list[str]:
        """SymPy writes `sqrt(3)*sqrt(m1)` where a person writes one root."""
        roots = [factor for factor in factors if factor.is_Pow and factor.exp is S.Half]
        joined = roots if len(roots) > 1 and sum(not root.base.is_positive for root in roots) < 2 else []
        texts = [self.parenthesize(factor, 50, strict=False) for factor in factors if factor not in joined]
        radicand = "*".join(self.parenthesize(root.base, 50, strict=False) for root in joined)
        return [*([str(number)] if number != 1 else []), *texts, *([f"sqrt({radicand})"] if joined else [])]

    def _print_Pow(self, expr: Any, rational: bool = False) -> str:
        is_reciprocal = expr.exp.is_Number and expr.exp < 0
        return self._print_Mul(expr) if is_reciprocal else str(super()._print_Pow(expr, rational))

    def _print_Dummy(self, expr: Any) -> str:
        return str(expr.name)

    def _print_Exp1(self, expr: Any) -> str:
        return "exp(1)"

    def _print_Relational(self, expr: Any) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"


def _is_subtracted(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def _factor_order(factor: Expr) -> tuple[Any, ...]:
    base, exponent = factor.as_base_exp()
    return exponent is S.Half, not factor.is_number, not base.is_Symbol, not base.is_Add, getattr(base, "name", "")


def _term_order(term: Expr) -> tuple[Any, ...]:
    """Higher powers first, then by the alphabet. SymPy's own order costs more than the derivation."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(term)]
    names = sorted((base.name, -power.p / power.q) for base, power in powers if base.is_Symbol and power.is_Rational)
    return term.is_Number, sum(power for _, power in names), names


def as_text(expression: Basic) -> str:
    return str(_Printer({"order": "none"}).doprint(expression))
