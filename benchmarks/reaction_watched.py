"""The reaction with five browsers on the dashboard, beside the same suite with none. `reaction_watched.py [ROW...]`

The two take turns in one run. The browsers run on this machine, and so compete for its cores as a robot's would not.
The last row has their requests alone.
"""

import json
import os
import shutil
import sys
from multiprocessing import get_context
from urllib.request import Request, urlopen

import numpy as np
from bench_robot import Suite, bench
from playwright.sync_api import sync_playwright
from reaction import measure, report
from tables import head

from anunnaki_ros.web.address import TOKEN_VARIABLE, choose_address

TURNS, SAMPLES = 6, 150


def browse(pipe, url, niceness):
    """Opens five pages for each true that comes, and closes them for each false."""
    os.nice(niceness)
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        while (wanted := pipe.recv()) is not None:
            for context in browser.contexts:
                context.close()
            for page in [browser.new_page() for _ in range(5 * wanted)]:
                page.goto(url)
                page.wait_for_selector(".element.satisfied")
            pipe.send(True)


def poll(pipe, url, niceness):
    """Asks as five pages do, each four times a second."""
    os.nice(niceness)
    (page, _, token), wanted, epoch, count = url.partition("#"), False, 0, 0
    while wanted is not None:
        if pipe.poll(0.05):
            wanted = pipe.recv()
            pipe.send(True)
        elif wanted:
            with urlopen(Request(f"{page}api/live?epoch={epoch}&after={count}", headers={"X-Token": token})) as answer:
                news = json.load(answer)
            epoch, count = news["epoch"], count * (epoch == news["epoch"]) + len(news["marks"])


def main():
    head("Five browsers", "Median, ms", "With none", "Ratio", "By turn", "p99, ms", "With none", "Ratio")
    rows = (5, 0, browse), (5, 19, browse), (500, 19, browse), (5, 19, poll)
    for signals, niceness, watch in [rows[int(number)] for number in sys.argv[1:]] or rows:
        address = choose_address("")
        os.environ[TOKEN_VARIABLE] = address.token
        ours, theirs = get_context("spawn").Pipe()
        (browsers := get_context("spawn").Process(target=watch, args=(theirs, address.url, niceness))).start()
        with bench() as robot:
            suite, times = Suite(robot, "ours", signals, dashboard=True, listen=address.listen), {True: [], False: []}
            for watched in [False, True] * TURNS:
                assert robot.until(suite.ready)
                ours.send(watched)
                assert robot.until(ours.poll) and ours.recv()
                times[watched].append(measure(robot, [suite], SAMPLES)[:, 0])
            ours.send(None)
            browsers.join()
        turns = [np.column_stack(pair) for pair in zip(times[True], times[False], strict=True)]
        report(f"{watch.__name__}, {signals} signals, niceness {niceness}", turns)


if __name__ == "__main__":
    main()
