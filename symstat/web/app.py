"""The routes, and the checks that keep other sites away from a server on this machine."""

import mimetypes
from collections.abc import Callable, Sequence
from pathlib import Path

from flask import Flask, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from symstat import limits
from symstat.render.output import style_sheet
from symstat.web import menus
from symstat.web.messages import Answer, Job, Upload

LOCAL_HOSTS = ("127.0.0.1", "localhost")

_HEADERS = {
    # Typeset results carry styles of their own. Nothing may run but the page's script, and nothing comes from outside.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; font-src data:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def create_app(run: Callable[[Job], Answer], other_hosts: Sequence[str] = ()) -> Flask:
    """`run` answers a job. `other_hosts` are the names under which a proxy on this machine offers the page."""
    mimetypes.add_type("text/javascript", ".js")  # Windows can have another type on record, which browsers refuse.
    app = Flask(__name__, template_folder=Path(__file__).parent)
    app.config.update(
        TRUSTED_HOSTS=[*LOCAL_HOSTS, *other_hosts],
        MAX_CONTENT_LENGTH=limits.PAGE_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.PAGE_REQUEST_BYTES,
        MAX_FORM_PARTS=50,
    )

    @app.before_request
    def refuse_other_sites() -> None:
        if request.method != "POST":
            return
        origin = request.headers.get("Origin")
        own_origin = origin is None or origin.partition("://")[2] in (request.host, *other_hosts)
        if not own_origin or request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            abort(403, "Only symstat's own page may send requests here.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[Response, int]:
        if isinstance(error, RequestEntityTooLarge):
            return jsonify(code="limit", error=_too_large()), 413
        return jsonify(code="request", error=error.description), error.code or 500

    @app.get("/")
    def page() -> str:
        return render_template("page.html", menus=menus, largest=limits.PAGE_REQUEST_BYTES, too_large=_too_large())

    @app.get("/results.css")
    def results_style() -> Response:
        return Response(style_sheet(), mimetype="text/css")

    @app.post("/api/<any(model, solve, check, fit):verb>")
    def answer(verb: str) -> Response:
        # Forms send line ends as CR LF, whatever was typed.
        fields = {name: text.replace("\r\n", "\n") for name, text in request.form.items()}
        file = request.files.get("file")
        upload = Upload(file.filename, file.read()) if file and file.filename else None
        result = run(Job(verb, fields, upload))
        response = Response(result.body, result.status, content_type=result.content_type)
        if result.filename:
            response.headers.set("Content-Disposition", "attachment", filename=result.filename)
        return response

    return app


def _too_large() -> str:
    return f"The page takes up to {limits.PAGE_REQUEST_BYTES // 10**6} MB. The symstat command reads data of any size."
