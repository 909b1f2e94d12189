"""A file's story, from ``memo_impact`` and ``memo why``."""

from tests.working import Working, mend

CACHE = "".join(f"CACHED_RATE_{n} = fetch_rate_from_service({n})\n" for n in range(6))


def attempt(shop, name="cache", hours_ago=8):
    before = (shop / "tax.py").read_text()
    log = Working(name, shop, hours_ago).user("Cache the rates, since the service is slow")
    log.change("tax.py", "def rate(country):", f"{CACHE}def rate(country):")
    (shop / "tax.py").write_text(before)


def test_it_tells_who_changed_a_file_why_and_what_was_taken_back(ask, shop, cli, monkeypatch):
    commit = mend(shop)
    attempt(shop)
    Working("talk", shop, 5).turn("Who reads tax.py these days?", "Only the cart.")
    tried, kept, talk = ask("impact", path="tax.py")["history"]
    assert (tried["landed"], tried["edited"]) == ({"status": "never"}, "tax.py")
    assert "the service is slow" in tried["snippet"] and "overcharged" in kept["snippet"]
    assert kept["landed"] == {"status": "kept", "commit": commit[:12]}
    assert talk["sessionId"] == "talk" and "landed" not in talk
    monkeypatch.chdir(shop)
    said = cli("why", "tax.py").out
    assert said.index("never reached this branch") < said.index(f"this branch ({commit[:8]})")


def test_the_verdict_is_of_that_file_alone(ask, shop):
    log = Working("both", shop).user("Add a cache and a table")
    log.change("table.yaml", "", CACHE.replace("RATE", "ROW") * 2).commit("Add the table")
    log.change("cache.py", "", CACHE)
    (shop / "cache.py").write_text("")
    assert ask("impact", path="cache.py")["history"][0]["landed"]["status"] == "never"
    assert ask("impact", path="table.yaml")["history"][0]["landed"]["status"] == "kept"


def test_an_old_attempt_keeps_its_room_and_the_rest_are_counted(ask, shop):
    attempt(shop, hours_ago=50)
    for n in range(6):
        log = Working(f"s{n}", shop, 40 - n).user(f"Add the rate of region {n}")
        log.change("tax.py", "def rate(", f"REGION_{n} = {n}\ndef rate(").commit(f"Add {n}")
    reply = ask("impact", path="tax.py")
    assert [hit["sessionId"] for hit in reply["history"]] == ["s5", "s4", "s3", "s2", "cache"]
    assert "2 more sessions edited this file" in reply["warnings"][0]


def test_a_file_that_is_gone_still_has_its_story(ask, shop, cli, monkeypatch):
    Working("gone", shop).user("Cache the rates").change("cache.py", "", CACHE)
    (shop / "cache.py").unlink()
    assert ask("impact", path="cache.py")["history"][0]["landed"] == {"status": "never"}
    monkeypatch.chdir(shop)
    assert "never reached" in cli("why", "cache.py").out
