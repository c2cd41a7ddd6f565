import re
import shutil
import sys
from itertools import pairwise

from commands import ROOT, run


def test_the_demo_prints_rewrites():
    lines = run(sys.executable, "examples/demo.py").stdout.splitlines()
    pairs = [(source[4:], line[4:]) for source, line in pairwise(lines) if line.startswith(" -> ")]
    assert len(pairs) >= 6
    assert all(source != rewrite for source, rewrite in pairs)


def test_the_quickstart_learns_both_directions(tmp_path):
    rows = [
        line.split("\t") for line in run("examples/quickstart/run.sh", tmp_path).stdout.splitlines() if "\t" in line
    ]
    polite = [[text.startswith(("Please", "Could you kindly")) for text in row] for row in rows]
    assert polite == [[False, True]] * 5 + [[True, False]] * 5
    assert all(source.split()[-3:] == rewrite.split()[-3:] for source, rewrite in rows)


def test_the_manuals_quick_commands_and_code_run():
    pages = "".join(path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])
    commands = set(re.findall(r'^echo ".*\| fairseq-[^#\n]*', pages, re.MULTILINE))
    assert len(commands) >= 3
    for command in commands:
        result = run("bash", "-c", command)
        assert result.stderr == ""
        assert result.stdout.strip() not in ("", command.split('"')[1]), command
    for code in re.findall(r"```python\n(from fairseq_irony import .*?)```", pages, re.DOTALL):
        exec(code, {})


def test_the_readme_shows_the_bundled_models_own_outputs(bundled):
    shown = re.findall(r"^(.*?) +([→←]) +(.*)$", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert len(shown) >= 4
    for left, arrow, right in shown:
        source, to, wanted = (left, "ironic", right) if arrow == "→" else (right, "literal", left)
        assert bundled.rewrite([source], to=to) == [wanted]


def test_the_architecture_page_draws_the_real_layout():
    drawn = re.findall(r"^  (\w+)/ ", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    assert sorted(drawn) == sorted(path.parent.name for path in (ROOT / "fairseq_irony").glob("*/__init__.py"))


def test_a_verdict_follows_its_rewrite(tmp_path):
    shutil.copy(ROOT / "examples" / "styles" / "read.py", tmp_path)
    (tmp_path / "verdicts.tsv").touch()
    for name, ending in ("source", ""), ("ours", "!"), ("theirs", "?"):
        (tmp_path / name).write_text("".join(f"line {number}{ending}\n" for number in range(300)))

    def read(system):
        result = run(sys.executable, tmp_path / "read.py", tmp_path / "source", tmp_path / system)
        return [row.split("\t") for row in result.stdout.splitlines()], result.stderr.strip()

    rows, _ = read("ours")
    (tmp_path / "verdicts.tsv").write_text("".join(f"{rows[i][0]}\t{verdict}\n" for i, verdict in enumerate("RRWB")))
    assert read("ours") == (rows[4:], "Of 100: 3 grammatical, 2 right, 96 unread.")
    assert [row[1] for row in read("theirs")[0]] == [row[1] for row in rows]
