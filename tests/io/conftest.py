import pytest
from datapith.io import _parts
from datapith.io._sheet import Options


@pytest.fixture(scope="session")
def in_pieces():
    """Reads a source as the command does when it streams, and gives the frames of the pieces."""
    stream = pytest.importorskip("datapith.cli._stream")

    def read(source, piece_bytes=2000):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_parts, "PIECE_BYTES", piece_bytes)
            opened = stream.open_stream(_parts.Parts(source, Options()), lambda _: None)
        return [reader()[list(opened.sample.frame)] for reader in opened.readers]

    return read
