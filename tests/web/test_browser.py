"""The real server, driven in Chromium."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

# One server and one browser serve all of these, also when tests are spread over processes.
pytestmark = pytest.mark.xdist_group("browser")

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP = '</textarea></script>"><img src=x class=planted onerror=alert(1)><b class=planted>x</b>'
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "symstat", "serve", "--port", "0", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server.stdout.readline().split()[2]
        finally:
            server.terminate()


@pytest.fixture
def page(browser, address):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        page = context.new_page()
        page.goto(address)
        yield page
    assert faults == []


def open_job(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel", name=name)


def submit(job):
    job.locator(".primary").click()
    expect(job.locator(".outcome")).not_to_have_attribute("aria-busy", "true")


def test_solve_and_download(page, address):
    assert address.startswith("http://127.0.0.1:")
    job = open_job(page, "Solve")
    job.get_by_label("Model").fill("f(x) = a/x^(a+1); x > 1; a > 0")
    expect(job.locator(".reading mfrac")).to_be_visible()
    submit(job)
    expect(job.locator(".result")).to_contain_text("Standard error")
    with page.expect_download() as download:
        job.get_by_role("button", name="LaTeX").click()
    assert download.value.suggested_filename == "symstat-solve.tex"
    assert "\\hat{a}" in Path(download.value.path()).read_text(encoding="utf-8").replace("\\hat a", "\\hat{a}")


def test_a_picked_family_and_its_link(page):
    job = open_job(page, "Solve")
    job.get_by_label("Pick a family").select_option("Gamma(shape=a, rate=b)")
    job.get_by_label("Detail").select_option("answers")
    submit(job)
    job.get_by_role("button", name="Copy link").click()
    expect(job.get_by_role("status")).to_have_text("Link copied.")
    other = page.context.new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(other.locator("#solve .result")).to_have_text(job.locator(".result").text_content())


def test_check_gives_a_hint_and_then_the_answer(page):
    job = open_job(page, "Check")
    job.get_by_label("Model").fill("Binomial(10, theta)")
    job.get_by_label("Your working").fill("E[X] = 10 theta\nE[X^2] = 100 theta^2")
    submit(job)
    result = job.locator(".result")
    expect(result.locator(".good").first).to_be_visible()
    expect(result.locator(".bad").first).to_be_visible()
    assert "9" not in result.text_content()
    job.get_by_role("button", name="Show the answers").click()
    expect(result).to_contain_text("9")  # E[X^2] = 10 theta (9 theta + 1)


def test_fit_pasted_and_uploaded_data(page):
    job = open_job(page, "Fit")
    job.get_by_role("button", name="Hospitals").click()
    expect(job.locator(".result")).to_contain_text("0.158")
    job.get_by_label("Model").fill("Geometric(theta)")
    job.get_by_label("Groups").clear()
    job.get_by_label("upload").set_input_files(EXAMPLES / "trees.csv")
    submit(job)
    expect(job.get_by_role("alert")).to_contain_text("“count” under Counts")
    job.get_by_label("Counts").fill("count")
    submit(job)
    expect(job.locator(".result")).to_contain_text("0.3434")
    expect(job.locator(".result img")).not_to_have_js_property("naturalWidth", 0)


def test_an_error_replaces_the_result(page):
    job = open_job(page, "Solve")
    job.get_by_role("button", name="Exponential").click()
    expect(job.locator(".result")).to_contain_text("Standard error")
    job.get_by_label("Model").fill("Gamma(a, b)")
    submit(job)
    expect(job.get_by_role("alert")).to_contain_text("rate=")
    expect(job.locator(".result")).to_be_empty()


@pytest.mark.parametrize(("name", "example"), [("Solve", "Exponential"), ("Check", "Delta method"), ("Fit", "Trees")])
def test_markup_in_every_field_stays_text(page, name, example):
    job = open_job(page, name)
    job.get_by_role("button", name=example).click()
    job.locator("summary").click()
    if name == "Check":
        job.get_by_label("numbers, or cells").fill("1 2 3")
    fields = job.locator("textarea, input:not([type])").all()
    assert len(fields) >= 3
    for field in fields:
        before = field.input_value()
        field.fill(MARKUP)
        submit(job)
        assert job.locator(".outcome").inner_text().strip() and page.locator(".planted").count() == 0
        field.fill(before)


def test_markup_in_a_file_and_a_link_stays_text(page, address):
    page.goto(f"{address}#fit?model=Poisson(theta)&by=1&column={MARKUP}&unknown={MARKUP}&length=1")
    job = page.get_by_role("tabpanel", name="Fit")
    content = f"site\t{MARKUP}\n{MARKUP}\t2\nB\t3\n".encode()
    job.get_by_label("upload").set_input_files(
        {"name": "<b class=planted>.csv", "mimeType": "text/csv", "buffer": content}
    )
    submit(job)
    expect(job.locator(".result")).to_contain_text(MARKUP)
    assert page.locator(".planted").count() == 0


def test_keyboard_alone(page):
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("tab", name="Fit")).to_be_focused()
    for label, text in (("Model", "Bernoulli(theta)"), ("Data", "0 1 1 0 1 1 1 1")):
        for _ in range(10):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.labels?.[0]?.textContent ?? ''").startswith(label):
                break
        page.keyboard.type(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#fit .result")).to_contain_text("0.75")


@pytest.mark.parametrize(("name", "example"), [("Solve", "Two unknowns"), ("Check", "A slip"), ("Fit", "Trees")])
def test_phone_width(page, name, example):
    page.set_viewport_size({"width": 360, "height": 740})
    job = open_job(page, name)
    job.get_by_role("button", name=example).click()
    expect(job.locator(".result math").first).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
