import os

import cake_arena as ca
import pytest
from cake_arena.options import Where


def test_a_run_with_cakes_is_private_until_it_is_shared() -> None:
    where = Where(server=os.environ["TEST_SERVER"], token=os.environ["TEST_TOKEN"])

    def is_shared(run: str) -> bool:
        return bool(next(row for row in ca.runs(**where) if row["run"] == run)["shared"])

    run = ca.submit(cakes=[[3, 1, 4]], **where).run
    assert not is_shared(run)
    ca.share(run, **where)
    assert is_shared(run)
    ca.unshare(run, **where)
    assert not is_shared(run)
    assert is_shared(ca.submit(cakes=[[3, 1, 4]], share=True, **where).run)
    assert not is_shared(ca.submit(games=1, share=False, **where).run)


def test_plain_http_to_another_machine_needs_the_keyword(monkeypatch: pytest.MonkeyPatch) -> None:
    # There is no token, so the call that is allowed stops before it sends anything.
    server = "http://cake.invalid"
    monkeypatch.delenv("CAKE_TOKEN", raising=False)
    with pytest.raises(ca.InputError, match="allow_http=True"):
        ca.runs(server=server)
    with pytest.raises(ca.InputError, match="put your token"):
        ca.runs(server=server, allow_http=True)
    monkeypatch.setenv("CAKE_ALLOW_HTTP", "1")
    with pytest.raises(ca.InputError, match="put your token"):
        ca.runs(server=server)
    with pytest.raises(ca.InputError, match="allow_http=True"):
        ca.runs(server=server, allow_http=False)
