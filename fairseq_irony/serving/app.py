"""The routes."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from fairseq_irony.answers.job import Answer, Job
from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import SURROGATE, check_length
from fairseq_irony.serving import refusals
from fairseq_irony.serving.batcher import Batcher
from fairseq_irony.serving.gate import Gate
from fairseq_irony.serving.limits import within_limits
from fairseq_irony.serving.models import Models
from fairseq_irony.serving.schemas import DetectRequest, Refusal, Results, RewriteRequest, TableRequest
from fairseq_irony.serving.upload import Upload
from fairseq_irony.version import __version__

_PAGE = Path(__file__).with_name("page")
_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

_routes = APIRouter(responses={"4XX": {"model": Refusal}, "5XX": {"model": Refusal}})


def build_app(models: Models, batcher: Batcher, queue: int, hosts: Iterable[str]) -> FastAPI:
    # FastAPI's own pages for OpenAPI would fetch their scripts from other sites.
    app = FastAPI(title="fairseq-irony", version=__version__, docs_url=None, redoc_url=None)
    app.state.models, app.state.batcher = models, batcher
    app.state.one_table = CapacityLimiter(1)
    app.include_router(_routes)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_middleware(Gate, queue=queue, hosts=hosts)
    refusals.add_handlers(app)
    return app


@_routes.get("/", include_in_schema=False)
async def page() -> Response:
    return FileResponse(_PAGE / "index.html")


@_routes.get("/health")
async def health(request: Request) -> dict[str, Any]:
    """The version, and the models that requests may name."""
    return {"status": "ok", "version": __version__, **request.app.state.models.describe()}


@_routes.post("/rewrite", response_model=Results)
async def rewrite(request: Request, asked: RewriteRequest) -> Response:
    """Rewrite each text into the other style, or say why it stays."""
    return await _results(request, asked, asked.nbest)


@_routes.post("/detect", response_model=Results)
async def detect(request: Request, asked: DetectRequest) -> Response:
    """Label each text, and give the probability of each label."""
    return await _results(request, asked)


@_routes.post("/table", response_class=Response, responses={200: _FILE}, openapi_extra={"requestBody": _FILE})
async def table(request: Request, asked: Annotated[TableRequest, Query()]) -> Response:
    """The body is a table's file. It comes back with new columns, and any warnings in the header X-Warnings."""
    job, one_table = request.app.state.models.job(asked.options()), request.app.state.one_table
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("send the file itself as the body, as curl's --data-binary does, and not a form")
    content = await request.body()
    with TemporaryDirectory(prefix="fairseq-irony-") as folder:
        upload = await to_thread.run_sync(Upload, content, asked, Path(folder), limiter=one_table)
        answers = await _answers(request, job, upload.texts)
        answered = await to_thread.run_sync(upload.with_columns, job.columns, answers, limiter=one_table)
    headers = {"Content-Disposition": f"attachment; filename=table.{asked.format}"}
    if upload.warnings:
        headers["X-Warnings"] = json.dumps(upload.warnings)
    return Response(answered, headers=headers, media_type="application/octet-stream")


async def _results(request: Request, asked: RewriteRequest | DetectRequest, nbest: int = 1) -> Response:
    if request.query_params:
        raise InputError("give the options in the JSON body, and not in the address")
    job = request.app.state.models.job(asked.options())
    for number, text in within_limits(enumerate(asked.texts), nbest):
        check_length(text, f"texts[{number}]")
        if SURROGATE.search(text):
            raise InputError(f"texts[{number}]: holds half of a surrogate pair, which is no character")
    return JSONResponse({"results": [answer.record for answer in await _answers(request, job, asked.texts)]})


async def _answers(request: Request, job: Job, texts: Sequence[str]) -> list[Answer]:
    """The work stops when the client has gone."""
    answers: list[Answer] = []
    async for piece in request.app.state.batcher.answer(job, texts):
        answers += piece
        if len(answers) < len(texts) and await request.is_disconnected():
            raise ClientDisconnect
    return answers
