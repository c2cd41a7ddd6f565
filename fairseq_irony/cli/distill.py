from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony import compat, pretrained
from fairseq_irony.cli import options
from fairseq_irony.errors import InputError


def distill(
    teacher: Annotated[
        str,
        typer.Argument(metavar="TEACHER", help="A checkpoint, `large`, `bundled` or `large-rewriter`."),
    ],
    text: Annotated[Path, typer.Argument(metavar="DIR", help="Unlabelled text: a file, or a folder of train.* files.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. Give it again to resume.")],
    fairseq_options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- FAIRSEQ OPTIONS]", help="Passed on to fairseq-train.")
    ] = None,
    arch: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The student: rcnn_roberta, text_cnn or text_lstm; of a rewriter, dual_editor."
        ),
    ] = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The student's encoder; all-MiniLM-L6-v2 by default.")
    ] = None,
    teacher_backbone: options.Backbone = None,
    minutes: Annotated[float, typer.Option(min=0.01, help="The most time to train, once the text is labelled.")] = 30,
    column: Annotated[str | None, typer.Option(help="The text's column in a table; by default text.")] = None,
    lines: Annotated[
        int | None,
        typer.Option(min=20, help="The most lines of each style for a rewriter to label; 10,000 by default."),
    ] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Teach a fast classifier or rewriter what a slow one makes of unlabelled text, ending in RUN/model.pt."""
    compat.register()  # which imports fairseq quietly
    from fairseq_irony.checkpoints import files
    from fairseq_irony.training import adapting, editor_student, student
    from fairseq_irony.training.options import UserOptions, from_arguments
    from fairseq_irony.training.plan import EDITOR, NONE, Plan

    user = UserOptions(command_line=from_arguments(fairseq_options or ()))
    path = pretrained.REWRITER_NAMES.get(teacher) or pretrained.classifier_path(teacher)
    if files.read(path)["cfg"]["task"]["_name"] == "dual_style":
        if column:
            raise InputError("--column is for a classifier: a rewriter reads DIR/train.STYLE, a sentence a line")
        theirs = adapting.settings_of(path)
        plan = Plan(
            theirs.styles, theirs.english, options.VOCAB_SIZE, minutes, arch or EDITOR, backbone, NONE, user=user
        )
        print(editor_student.distill(path, teacher_backbone, text, lines or editor_student.LINES, out, plan))
    else:
        if lines:
            raise InputError("--lines is for a rewriter: a classifier labels all of the text")
        lessons = student.StudentPlan(arch or "rcnn_roberta", backbone, minutes, user)
        print(student.distill(teacher, teacher_backbone, student.read_unlabelled(text, column), out, lessons))
