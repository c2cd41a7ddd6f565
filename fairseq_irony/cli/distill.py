from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options


def distill(
    teacher: Annotated[str, typer.Argument(metavar="TEACHER", help="A classifier's checkpoint, or `large`.")],
    text: Annotated[Path, typer.Argument(metavar="DIR", help="Unlabelled text: a file, or a folder of train.* files.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. Give it again to resume.")],
    fairseq_options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- FAIRSEQ OPTIONS]", help="Passed on to fairseq-train.")
    ] = None,
    arch: Annotated[str, typer.Option(metavar="rcnn_roberta|text_cnn|text_lstm", help="The student.")] = "rcnn_roberta",
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The student's encoder; all-MiniLM-L6-v2 by default.")
    ] = None,
    teacher_backbone: options.Backbone = None,
    minutes: Annotated[float, typer.Option(min=0.01, help="The most time to train, once the text is labelled.")] = 30,
    column: Annotated[str | None, typer.Option(help="The text's column in a table; by default text.")] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Teach a fast classifier what a slow one says of unlabelled text, ending in RUN/model.pt."""
    from fairseq_irony.training import student
    from fairseq_irony.training.options import UserOptions, from_arguments

    plan = student.Plan(arch, backbone, minutes, UserOptions(command_line=from_arguments(fairseq_options or ())))
    print(student.distill(teacher, teacher_backbone, student.read_unlabelled(text, column), out, plan))
