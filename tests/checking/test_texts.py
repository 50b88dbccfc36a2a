"""What is read, what is left undecided, and what must never pass."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symstat

MODEL = "Exponential(theta)"


def verdicts(text, model=MODEL, **options):
    return {step.line: step.verdict for step in symstat.check(text, model=model, **options).steps}


def test_a_whole_latex_file_keeps_its_line_numbers():
    text = r"""\documentclass{article}
\newcommand{\E}[1]{\mathbb{E}\left[#1\right]}
\def\th{\theta}
% model: Exponential(theta)
\begin{document}
\section{Moments} % E[X] = 7
\[ \boxed{\E{X} =
   \frac{1}{\th}} \tag{1} \]
\[ \begin{cases} \E{X^2} = 2/\th^2 \\
   \E{X^3} = 3/\th^3 \end{cases} \]
\end{document}
E[X] = 7"""
    assert verdicts(text.replace("\n", "\r\n"), None) == {7: "correct", 9: "correct", 10: "wrong"}


def test_each_model_line_starts_a_problem_unless_a_model_is_given():
    text = "model: Poisson(theta)\nE[X] = theta\nmodel: Exponential(theta)\nE[X] = theta"
    assert verdicts(text, None) == {2: "correct", 4: "wrong"}
    assert verdicts(text, "Poisson(theta)") == {2: "correct", 4: "correct"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("E[X = 1/theta", "unreadable"),
        ("E[X] = 2 * foo(theta) +", "unreadable"),
        ("P(at least one) = 1", "unreadable"),
        ("Var(X + Y) = 2/theta^2", "undecided"),
        ("E[X] = 2 times the half", "undecided"),
        ("E[X] = 9^9^9^9", "undecided"),
        ("SE(theta_hat) = 0.25\n", "given"),
        ("theta_hat*(1 - Xbar) = 1", "wrong"),
        ("Var(theta_hat) = theta^2/n", "wrong"),
        ("E[theta_hat] ~= theta + 5/n", "wrong"),
        ("E[1/X] = theta", "wrong"),
        ("E[X] = int(x^(-theta), x=1..inf) (theta - 1)/theta", "undecided"),
        ("g(x) = sqrt(x), g(m2) ~= g(mu_2) + g'(mu_2)(m2 + mu_2)", "wrong"),
        ("Var(Xbar) ~= (2 mu_2 - mu^2)/n", "wrong"),
        ("Var(log(X)) ~= 1", "correct"),
        ("g'(mu) = -theta^2", "correct"),
        ("Xbar = (X_1 + X_2)/2", "given"),
        ("2/3 = 0.666...", "correct"),
        ("E[1/X] = inf", "correct"),
        ("θ^ = 1/xbar", "correct"),
        ("P(X > s + t | X > s) = exp(-theta t)", "correct"),
        ("Since that is so, E[X] = 1/theta as expected.", "correct"),
    ],
)
def test_single_lines(text, verdict):
    assert verdicts(text) == {1: verdict}


def test_without_a_model_its_parameter_is_not_called_wrong():
    assert verdicts("E[X] = 1/theta", None) == {1: "undecided"}


def test_data_do_not_make_a_false_expansion_true():
    text = "1/Xbar ~= 1/mu + (Xbar - mu)/mu^2\nsum((x_i - xbar)^2) = sum((x_i - mu)^2)"
    assert verdicts(text, data=[1, 2, 6]) == {1: "wrong", 2: "wrong"}


def test_a_second_mistake_is_not_carried():
    assert verdicts("E[X] = 2/theta\ntheta_hat = 2/Xbar\nP(X > 1) = 1 - exp(-theta)") == {
        1: "wrong",
        2: "carried",
        3: "wrong",
    }


def test_the_method_decides_what_a_hat_means():
    text, model = "E[theta_hat] = theta", "Uniform(0, theta)"
    assert verdicts(text, model) == {1: "correct"}
    assert verdicts(text, model, method="likelihood") == {1: "wrong"}
    assert verdicts("By maximum likelihood, " + text, model) == {1: "wrong"}
    assert verdicts("By maximum likelihood, " + text, model, method="moments") == {1: "correct"}


def test_a_log_likelihood_may_drop_its_constant_but_the_score_must_be_exact():
    text = "l(p) = sum(x_i) log p - np + C\nl'(p) = sum(x_i)/p - n\nl''(p) = -2 sum(x_i)/p^2\nI(p) = 1/p"
    assert verdicts(text, "Poisson(p)") == {1: "correct", 2: "correct", 3: "wrong", 4: "correct"}


def test_two_readings_and_remarks_are_reported():
    report = symstat.check("E[X/2] = 1/2theta   (since E[X] = 5)", model=MODEL)
    assert report.verdict == "correct"
    assert "two readings" in report.to_dict()["steps"][0]["message"]
    assert report.remarks == ((1, "E[X] = 5"),)


WORDS = [
    "E[X]",
    "Var(",
    "Xbar",
    "theta_hat",
    "=",
    "~=",
    "<",
    "+",
    "/",
    "^2",
    ")",
    "n",
    "0.5",
    "so",
    "$",
    "\n",
    ", ",
    "Σ",
    "±",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_any_text_gets_a_report(words):
    report = symstat.check(" ".join(words), model=MODEL, data=[1, 2, 6])
    assert report.to_dict()["verdict"] in ("correct", "wrong", "incomplete")
    assert {step.line for step in report.steps} <= set(range(1, words.count("\n") + 2))
