"""Every failure as a status and `{"error": CAUSE}`."""

import json
import logging
import re
import traceback
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from fairseq_irony.errors import InputError
from fairseq_irony.serving.limits import TooLarge

_LONGEST_CAUSE = 500  # characters; it may quote the request
_DASHES = re.compile(r"--(?=(?:detector|encoding|force|threshold)\b)")  # here these options have none


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    # In ASCII, since the cause may quote half of an emoji, which UTF-8 cannot spell.
    return Response(json.dumps({"error": cause[:_LONGEST_CAUSE]}), status, headers, "application/json")


def failure(error: Exception) -> Response:
    """For a bug. Its message may quote a user's text, so only its type and its place are logged."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("uvicorn.error").error("%s in a request:\n%s", type(error).__name__, stack)
    return refusal(500, "the server failed; its log says where")


def add_handlers(app: FastAPI) -> None:
    app.exception_handler(InputError)(_bad_input)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_http_error)


async def _bad_input(_: Request, error: InputError) -> Response:
    return refusal(413 if isinstance(error, TooLarge) else 422, _DASHES.sub("", str(error)))


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):  # FastAPI parses only what is declared to be JSON
        return refusal(415, "send JSON, with the header Content-Type: application/json")
    problems = error.errors()
    # A misspelt name is also a missing one, and the misspelling says more.
    problem = next((problem for problem in problems if problem["type"] == "extra_forbidden"), problems[0])
    place = "".join(f"[{step}]" if isinstance(step, int) else step for step in problem["loc"][1:])
    if problem["type"] == "json_invalid":
        return refusal(400, f"bad JSON at character {problem['loc'][1]}: {problem['ctx']['error']}")
    if problem["type"] == "extra_forbidden":
        return refusal(422, f"unknown option {place!r}")
    if not place:
        return refusal(422, 'send a JSON object, as in {"texts": ["..."]}')
    return refusal(422, f"{place}: {problem['msg']}")


async def _http_error(_: Request, error: HTTPException) -> Response:
    if isinstance(error.__cause__, UnicodeDecodeError):
        return refusal(400, "bad JSON: it is not UTF-8")
    if isinstance(error.__cause__, RecursionError):
        return refusal(400, "bad JSON: it is nested too deeply")
    return refusal(error.status_code, error.detail, error.headers)
