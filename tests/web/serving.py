"""A real `zhuwang serve` for tests, and the pages that it holds."""

import json
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1>\"'><b>&amp;"
STORY = " ".join(f"The observatory measured star number {n} with its old brass telescope." for n in range(40))
SUBJECTS = ["opening hours", "rare maps", "study rooms", "printing", "lost property", "evening talks"]
ROWS = [
    *(
        {
            "url": f"https://{'lib' if n % 3 else 'www'}.example.edu/news/{n}.{'html' if n % 4 else 'pdf'}",
            "title": f"Library notice {n}: {SUBJECTS[n % 6]}",
            "text": f"The library has news of {SUBJECTS[n % 6]} in week {n}. Ask at desk {n * 7}.",
            "filetype": "html" if n % 4 else "pdf",
            "published": f"{2023 + n // 12}-{n % 12 + 1:02}-05",
        }
        for n in range(24)
    ),
    {
        "url": "https://www.example.edu/图书馆",
        "title": "图书馆开放时间",
        "text": "李华到了北京的图书馆，周五之前提交申请材料。",
    },
    {"url": "https://www.example.edu/meeting", "title": "國際會議", "text": "國際會議在圖書館舉行。"},
    {"url": "https://www.example.edu/stars", "title": "Observatory log", "text": STORY},
    {"url": "https://mirror.example.edu/stars", "title": "Observatory log", "text": STORY},
    {"url": "https://www.example.edu/exam", "title": "Exam answers", "text": "Not to be kept.", "noarchive": True},
    {
        "url": "https://staff.example.edu/pay",
        "title": "Salaries",
        "text": "Library salaries are secret.",
        "private": True,
    },
    {"url": "https://www.example.edu/x?a='\"><b>", "title": f"Hostile {MARKUP}", "text": f"hostile \x0b{MARKUP}"},
]


@dataclass
class Server:
    url: str
    data: Path
    process: subprocess.Popen

    @property
    def token(self):
        return (self.data / "admin-token").read_text().strip()

    def call(self, method, path, *, owner=False, headers=None, json=None, data=None, **parameters):
        headers = (headers or {}) | ({"Authorization": f"Bearer {self.token}"} if owner else {})
        with requests.Session() as session:
            session.trust_env = False
            options = {"params": parameters, "headers": headers, "json": json, "data": data}
            return session.request(method, self.url + path, allow_redirects=False, timeout=60, **options)

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def admin(self, method, path, status=200, **options):
        response = self.call(method, f"api/admin/{path}", owner=True, **options)
        assert response.status_code == status, response.text
        return response.json()

    def hits(self, q, **options):
        return self.get("api/search", q=q, **options).json()["hits"]

    def urls(self, q, **options):
        return [hit["url"] for hit in self.hits(q, **options)]


@contextmanager
def serving(folder, *flags, settings="", rows=()):
    (folder / "zhuwang.toml").write_text(settings)
    if rows:
        (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        subprocess.run(["zhuwang", "import", "rows.jsonl"], cwd=folder, check=True, capture_output=True)
    command = ["zhuwang", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().split()[-1], folder / "zhuwang-data", process)
        finally:
            process.terminate()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return value
