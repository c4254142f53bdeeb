import asyncio
from types import SimpleNamespace

import pytest
from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from firth_ui.hosting import sweeper


def test_a_download_outlasts_other_visitors_runs_but_not_two_sweeps(monkeypatch):
    storage = MemoryMediaFileStorage("/media")
    media = MediaFileManager(storage)
    server = SimpleNamespace(media_file_mgr=media, _session_mgr=SimpleNamespace(list_sessions=list))
    url = media.execute_deferred(media.add_deferred(lambda: b"report", "text/plain", "0"))
    stored = []

    async def between_sweeps(_seconds):
        for _run in range(3):
            media.remove_orphaned_files()  # as Streamlit does after every run
        stored.append(any(file_id in url for file_id in storage._files_by_id))
        if len(stored) == 3:
            raise asyncio.CancelledError

    monkeypatch.setattr(runtime, "get_instance", lambda: server)
    monkeypatch.setattr(sweeper, "asyncio", SimpleNamespace(sleep=between_sweeps))
    with pytest.raises(asyncio.CancelledError):
        sweeper.sweep_forever().send(None)
    assert stored == [True, True, False]
