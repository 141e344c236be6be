"""`serve` as a user runs it: real processes, a real broker, and a publisher on loopback."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import httpx
from publisher import DAM, page, rss
from sites import eventually

EARLIER = [
    "Energy Minister Ruta Vaskel said that the Orlen Valley dam would open late, and cost twice its budget.",
    "Halvard Power, which is building the dam and its four turbines, blamed two winters of floods in the valley.",
    "Farmers who live below the reservoir fear for their water, and say that they will go to court.",
    "The country imports most of its gas, and parliament had counted on the dam for a fifth of its electricity.",
]


def serve(installation):
    process = installation.start("serve", "--port", 0)
    return process, re.search(r"http://\S+/", process.stdout.readline())[0]


def linked(installation, count):
    with closing(sqlite3.connect(installation.home / "backstory.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM aggregator_article WHERE stage = 30").fetchone() == (count,)


def workers_of(process):
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    return [int(pid) for pid, parent, _ in map(str.split, table.splitlines()) if int(parent) == process.pid]


def is_running(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout[:1] not in "Z"


def post_two_articles(publisher):
    title = "Orlen Valley dam will open late, Vaskel says"
    publisher.post(title=title, link="/late", pubDate="2026-02-27T09:00:00Z", html=page(title, EARLIER))
    publisher.post(title="Orlen Valley dam opens", link="/dam", pubDate="2026-03-02T09:00:00Z", html=page())


def assert_labelled_and_linked(installation):
    late, dam = sorted(installation.export(), key=lambda result: result["published"])[:2]
    assert dam["text"] == "\n".join(DAM)
    assert dam["category"] and dam["tags"]
    assert (dam["background"], late["background"]) == ([late["id"]], [])


def test_a_new_site_shows_samples_then_takes_a_feed_and_news_api_through_by_itself(installations, publishers):
    publisher, service = publishers(), publishers()
    post_two_articles(publisher)
    headline = {"title": "City win the cup - Sport Desk", "source": {"name": "Sport Desk"}, "publishedAt": "2026-03-05"}
    service.serve("/v2/top-headlines", json.dumps({"status": "ok", "totalResults": 1, "articles": [headline]}))
    site = installations(NEWSAPI_KEY="key", NEWSAPI_URL=f"{service.url}/v2")
    process, address = serve(site)
    setup_link = re.search(r"http://\S+", process.stdout.readline())[0]
    assert httpx.get(setup_link, follow_redirects=True, trust_env=False).status_code == 200
    front = httpx.get(address, trust_env=False).text
    assert "/article/" in front and "data-waiting" not in front
    assert site.export() == []

    (site.home / "queue").mkdir(exist_ok=True)
    (site.home / "queue" / "1_cut-short.backstory-fetch.msg").write_text('{"body": "W1')
    opml = f'<opml><body><outline xmlUrl="{publisher.feed_url}"/></body></opml>'
    assert site.run("add", "-", "newsapi:top-headlines?country=us", stdin=opml).returncode == 0
    workers = workers_of(process)
    eventually(lambda: linked(site, 3))
    assert_labelled_and_linked(site)
    assert "City win the cup" in httpx.get(address, trust_env=False).text
    assert len(workers) == 2 and workers_of(process) == workers

    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0
    assert not any(map(is_running, workers))


def test_on_redis_work_resumes_after_redis_and_the_workers_are_killed(redis, publisher, installations):
    post_two_articles(publisher)
    release = threading.Event()
    publisher.routes["/dam"] = lambda handler: release.wait(120) and handler.answer(page())
    site = installations(REDIS_URL=redis.url)
    assert site.run("add", publisher.feed_url).returncode == 0
    process, _ = serve(site)
    eventually(lambda: "/dam" in publisher.paths())
    for worker in workers_of(process):
        os.kill(worker, signal.SIGKILL)
    release.set()
    eventually(lambda: linked(site, 2))
    assert_labelled_and_linked(site)

    redis.stop()
    redis.start()
    publisher.serve("/other.xml", rss([{"title": "City win the cup"}]))
    assert site.run("add", f"{publisher.url}/other.xml").returncode == 0
    eventually(lambda: linked(site, 3))
    assert not (site.home / "queue").exists()

    workers = workers_of(process)
    process.kill()
    eventually(lambda: not any(map(is_running, workers)))


def test_a_port_that_is_taken_is_named(installations, publisher):
    done = installations().run("serve", "--port", publisher.port)
    assert done.returncode == 1
    assert f"port {publisher.port}: Address already in use" in done.stderr
