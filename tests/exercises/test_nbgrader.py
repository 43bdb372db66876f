"""Real nbgrader, from a teacher's notebook to a table of marks."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from tests.support.notebooks import all_text, read_notebook, write_notebook

pytest.importorskip("nbgrader")

RIGHT, STARTER = "length(p - 20.0) < radius", "false"
TEACHER = [
    'import shaderlab\nsheet = shaderlab.Exercises("homework1")',
    f"""%%shader disc --size 32x32 --set radius=9
uniform float radius;
void mainImage(out vec4 color, in vec2 p) {{
    // BEGIN SOLUTION
    bool inside = {RIGHT};
    // STARTER
    // bool inside = {STARTER};
    // END SOLUTION
    color = vec4(inside);
}}""",
    'sheet.picture("shown", disc, uniforms={"radius": 8}, hints=["Use `length`."])',
    """### BEGIN HIDDEN TESTS
sheet.picture("secret", disc, uniforms={"radius": [8, 5, 11, 14]}, points=4, partial=True)
### END HIDDEN TESTS""",
]
SUBMISSIONS = {
    "right": ("distance(vec2(20), p) <= radius", 5),
    "pasted": ("length(p - 20.0) < 8.0", 2),
    "wrong": ("length(p) < radius", 0),
    "empty": (STARTER, 0),
    "broken": ("nonsense(", 0),
    "endless": ("true; while (radius > 0.0) p += 1.0", 0),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path_factory.mktemp("home")) for name in homes}
    # nbgrader looks for `alembic` on PATH, and this environment may not have been activated.
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    def run(*command):
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=folder, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()

    write_notebook(folder / "teacher" / "homework1.ipynb", *TEACHER)
    run("shaderlab", "release", "teacher/homework1.ipynb", "--assignment", "hw1")
    run("nbgrader", "generate_assignment", "hw1")
    for student, (answer, _) in SUBMISSIONS.items():
        handed_in = shutil.copytree(
            folder / "release" / "hw1", folder / "submitted" / student / "hw1"
        )
        notebook = read_notebook(handed_in / "homework1.ipynb")
        notebook.cells[1].source = notebook.cells[1].source.replace(STARTER, answer)
        if student == "wrong":  # Neither a check nor its target is the student's to change.
            notebook.cells[2].source = "pass"
            (handed_in / "targets" / "homework1.json").unlink()
        nbformat.write(notebook, handed_in / "homework1.ipynb")
    run("nbgrader", "autograde", "hw1")
    run("nbgrader", "generate_feedback", "hw1")
    run("nbgrader", "export")
    return folder


def test_the_marks_are_right(course):
    with (course / "grades.csv").open() as table:
        rows = list(csv.DictReader(table))
    marks = {row["student_id"]: float(row["score"]) for row in rows}
    assert marks == {student: mark for student, (_, mark) in SUBMISSIONS.items()}
    assert {row["max_score"] for row in rows} == {"5.0"}


def test_students_get_the_magic_but_no_solution_or_hidden_target(course):
    handed_out = all_text(course / "release")
    assert "%%shader disc" in handed_out
    for secret in (RIGHT, "secret", "radius = 14", "NotImplementedError"):
        assert secret not in handed_out


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("right", "matches the target"),
        ("pasted", "Partly right"),
        ("wrong", "The first is"),
        ("empty", "Not answered yet"),
        ("broken", "mend any error"),
        ("endless", "does not end, or takes"),
    ],
)
def test_the_feedback_shows_the_cards_and_no_traceback(course, student, words):
    page = (course / "feedback" / student / "hw1" / "homework1.html").read_text("utf-8")
    assert words in page
    assert "Traceback (most recent" not in page
    assert "CellTimeoutError" not in page
