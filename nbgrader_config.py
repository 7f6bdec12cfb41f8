"""Stock nbgrader and `course build` both read this, so they release the same bytes."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "teacher-forcing"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "notebooks"
# A lesson's .py twin holds the solutions, and nbgrader would copy it along. Other .py files
# must pass, since `collect` follows this list too, and would drop a student's helper.
c.CourseDirectory.ignore = ["[0-9][0-9]-*.py", "one-sitting.py"]
c.CourseDirectory.ignore += ["*.pyc", "__pycache__", ".*", "feedback"]

c.GenerateAssignment.preprocessors = [
    "nbgrader.preprocessors.LockCells",
    "course_utils.lessons.release.BlankAnswers",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.SaveCells",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
    "course_utils.lessons.release.StampRelease",
]
c.ClearSolutions.text_stub = "*Double-click here, and replace this line with your answer.*"

# Importing torch on a busy machine can outlast the default of 30 seconds.
c.Execute.timeout = 120
