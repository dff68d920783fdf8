import asyncio
from contextlib import closing
from pathlib import Path

from crawler_project.config import load_config
from crawler_project.extract.jobs import Job
from crawler_project.extract.pool import ExtractorPool, extract_all


def job(site, body="<title>Fine</title><p>Some text."):
    return Job(f"http://{site}/", {"content-type": "text/html"}, body.encode())


def test_a_page_that_hangs_the_extractor_costs_only_that_page():
    endless = "//*[count(//*[count(//*[count(//*[count(//*) > 0]) > 0]) > 0]) > 0]"
    Path("zhuwang.toml").write_text(f'extract_timeout = 3\n[site."slow.test".vertical.fields.x]\nxpath = "{endless}"')
    jobs = [job("a.test"), job("slow.test", "<p>text</p>" * 500), job("a.test")]
    errors = [result.error for _, result in extract_all(load_config(), jobs)]
    assert errors[0] == errors[2] == ""
    assert "`extract_timeout`" in errors[1]


def test_a_page_that_kills_the_extractor_costs_only_that_page():
    async def extract():
        with closing(ExtractorPool(load_config())) as pool:
            results = [pool.extract(job("a.test")) for _ in range(3)]
            while not pool.processes[0].sent:
                await asyncio.sleep(0)
            pool.processes[0].child.kill()
            return await asyncio.gather(*results)

    assert [bool(result.page) for result in asyncio.run(extract())] == [False, True, True]
