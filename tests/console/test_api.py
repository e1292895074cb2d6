"""The API, held to its own description."""

import json
import re
from urllib.parse import urlencode

import jsonschema
import pytest

from radioseg_stream import Archive
from tests.support import BANK, QUAKE, ROOT, as_line, free_port, get, units_of


def test_every_answer_fits_the_description(daemon):
    address = f"127.0.0.1:{free_port()}"
    running = daemon("-", "--console", address, "--watch", "津波")
    running.write("{\n" + "".join(map(as_line, units_of(QUAKE, BANK))))
    (story,) = running.wait_for("story")
    described = json.loads(get(f"http://{address}/api/v1/openapi.json")[1])
    values = {"q": "地震 OR 金利", "station": "radio", "time": story["start"] + 1}
    for path, operations in described["paths"].items():
        needed = [
            p["name"]
            for p in operations["get"]["parameters"]
            if p["required"] or p["name"] == "time"
        ]
        asked = urlencode({name: values[name] for name in needed if name != "id"})
        status, body = get(f"http://{address}/api/v1{path.format(id=story['id'])}?{asked}")
        content = operations["get"]["responses"][str(status)]["content"]
        assert (status == 200) != path.endswith("audio"), body
        if "application/json" in content:
            answer = json.loads(body)
            jsonschema.validate(answer, described | content["application/json"]["schema"])
            assert answer.get("items") != [] or path == "/near"


def test_pages_give_what_python_does(console, results):
    url, hits, after = console(results), [], {}
    while after is not None:
        asked = urlencode({"q": "地震", "limit": 2, "station": ["east", "west"]} | after, True)
        page = json.loads(get(f"{url}api/v1/search?{asked}")[1])
        hits, after = hits + page["items"], page["next"] and {"after": page["next"]}
    wanted = [(hit.aired, hit.sentence) for hit in Archive(results).search("地震")]
    assert [(hit["aired"], hit["sentence"]) for hit in hits] == wanted and len(wanted) == 7
    for asked in ("search", "search?q=a&stations=east", "pieces?limit=0", "pieces?after=%E3%81%82"):
        status, body = get(f"{url}api/v1/{asked}")
        assert status == 400 and json.loads(body)["error"]


@pytest.mark.filterwarnings("error")
def test_the_manual_loads_a_week_into_pandas(results):
    manual = (ROOT / "docs" / "archive.md").read_text(encoding="utf-8")
    (code,) = (each for each in re.findall("```python\n(.*?)```", manual, re.S) if "pandas" in each)
    exec(code.replace('"journal.sqlite"', repr(str(results))), names := {})
    assert len(names["week"]) == 8 and len(code.splitlines()) <= 10
