import pytest

from anunnaki_ros.cli.main import main


@pytest.fixture
def anunnaki(capsys):
    """Runs the command, and returns its status, standard output and standard error."""
    return lambda *arguments: (main([*map(str, arguments)]), *capsys.readouterr())
