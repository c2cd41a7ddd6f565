from importlib.util import find_spec
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.cli.heap import trimming_heap
from fairseq_irony.errors import InputError
from fairseq_irony.serving import limits


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in, with no password.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    rewriter: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]MODEL", help="A checkpoint, default or large. May be repeated.")
    ] = None,
    detector: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]MODEL", help="A checkpoint, default or large. May be repeated.")
    ] = None,
    queue: Annotated[int, typer.Option(min=1, help="The most requests to hold at once; more get 503.")] = limits.QUEUE,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name by which clients may call the server.")
    ] = None,
    device: options.Device = None,
    backbone: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=DIR", help="The folder of that model's backbone, in place of a download."),
    ] = None,
) -> None:
    """Serve a page and a JSON API, with the models that are named, or else the bundled rewriter and detector."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("serve needs FastAPI and uvicorn: pip install 'fairseq-irony[serve]'")
    from fairseq_irony.serving import server

    with server.listen(host, port) as listener:  # refuse a taken port before the seconds that torch takes to load
        from fairseq_irony.serving.app import build_app
        from fairseq_irony.serving.batcher import Batcher
        from fairseq_irony.serving.models import Models

        models = Models.load(rewriter or [], detector or [], device, backbone or [])
        with Batcher(trimming_heap) as batcher:
            server.run(build_app(models, batcher, queue, [host, *(allow_host or [])]), listener)
