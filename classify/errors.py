class ClassifyError(Exception):
    """A refusal whose message names the cause and the fix."""
