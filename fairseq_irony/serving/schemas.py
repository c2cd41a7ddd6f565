"""What a request may say. The options are those of the commands, and OpenAPI is made from these classes."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from fairseq_irony.api.rewriter import MOST_CANDIDATES
from fairseq_irony.errors import InputError


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str | None = Field(None, description="A name that /health lists; by default the first.")
    threshold: float | None = Field(None, ge=0, le=1, description="As --threshold; by default the model's.")


class RewriteOptions(_Options):
    to: str | None = Field(None, description="The style to write; by default the model's second.")
    force: bool = Field(False, description="Change even a text that seems in that style, or has no good rewrite.")
    nbest: int = Field(1, ge=1, le=MOST_CANDIDATES, description="The most candidates for each text.")
    detector: str | None = Field(None, description="The name of a detector that must agree to each change.")


class DetectOptions(_Options):
    sentences: bool = Field(False, description="Add each sentence's span, in code points, and its probability.")


Options = RewriteOptions | DetectOptions


class _Texts(BaseModel):
    texts: Annotated[list[str], Field(fail_fast=True, examples=[["I hate waiting in line."]])]


class RewriteRequest(RewriteOptions, _Texts):
    model_config = ConfigDict(strict=True)

    def options(self) -> RewriteOptions:
        return RewriteOptions(**self.model_dump(exclude={"texts"}))


class DetectRequest(DetectOptions, _Texts):
    model_config = ConfigDict(strict=True)

    def options(self) -> DetectOptions:
        return DetectOptions(**self.model_dump(exclude={"texts"}))


class TableFile(BaseModel):
    format: Literal["csv", "tsv", "json", "jsonl", "ndjson", "xlsx"] = Field(description="The kind of table.")
    column: str = Field("text", min_length=1, description="The column of text, or a.b in JSON.")
    encoding: str = Field("utf-8", description="Of a file with no byte-order mark.")


class TableRequest(RewriteOptions, DetectOptions, TableFile):
    task: Literal["rewrite", "detect"]

    def options(self) -> Options:
        kind = RewriteOptions if self.task == "rewrite" else DetectOptions
        given = self.model_dump(exclude={"task", *TableFile.model_fields}, exclude_defaults=True)
        if foreign := [name for name in given if name not in kind.model_fields]:
            raise InputError(f"{foreign[0]} is not an option of {self.task}")
        return kind(**given)


class Results(BaseModel):
    results: list[dict[str, Any]] = Field(description="For each text, what the command prints with --json.")


class Refusal(BaseModel):
    error: str = Field(description="The cause.")
