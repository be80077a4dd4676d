"""A real server on loopback, in a thread of the tests' process."""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import httpx

from termloom.web.serving import run_service

HEADER = "source\ttarget\tstatus\tcorrection\n"
LLM = {"cache": False, "aligner": None}


@contextmanager
def served(model, **options):
    """Yield an HTTP client for a new server. Its `url` is the server's address."""
    address, stop = Future(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run_service, model, port=0, ready=address.set_result, stop=stop, **options)
        try:
            wait([address, running], return_when=FIRST_COMPLETED)
            url = running.result() if running.done() else address.result()
            with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=120) as client:
                client.url = url
                yield client
        finally:
            stop.set()
        running.result()


def translated(client, text, **fields):
    response = client.post("/v2/translate", json={"text": [text], "target_lang": "DE"} | fields)
    assert response.status_code == 200, response.text
    return response.json()["translations"][0]["text"]


def judge(client, action, source, target="", **fields):
    return client.post("/review/verdict", json={"action": action, "source": source, "target": target} | fields)
