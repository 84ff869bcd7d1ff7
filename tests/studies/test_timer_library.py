"""package:lib-timer, from small C programs."""

import os
import re
import subprocess

import pytest
from driver import strict_json

PRELUDE = """
#include <cktimer.h>
#include <math.h>
#include <time.h>
static inline void spin(double seconds)
{
    for (double end = cktimer_now() + seconds; cktimer_now() < end;)
        ;
}
"""


@pytest.fixture(scope="module")
def objects(source, cflags, tmp_path_factory):
    """From the package's own script, with a compiler that comes with options."""
    folder = tmp_path_factory.mktemp("timer")
    settings = {"CK_CC": " ".join(["cc", *cflags, "-g"]), "INSTALL_DIR": str(folder / "install")}
    script = source / "packages/lib-timer/install.sh"
    subprocess.run([script], cwd=folder, env={**os.environ, **settings}, check=True)
    return sorted(folder.glob("*.o"))


@pytest.fixture
def run(source, objects, cflags, tmp_path):
    def compile_and_run(body, status=0, **variables):
        """The timer file, or what was said on stderr."""
        text = f"{PRELUDE}int main(void) {{ {body}; return !cktimer_write(); }}\n"
        command = ["cc", "-O2", *cflags, f"-I{source}/packages/lib-timer", *objects, "-xc", "-"]
        subprocess.run(command, input=text, text=True, cwd=tmp_path, check=True)
        environment = {**os.environ, "CKX_TIMER_FILE": "", **variables}
        done = subprocess.run(
            "./a.out", cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        if status:
            assert [path.name for path in tmp_path.iterdir()] == ["a.out"]
            return done.stderr
        return strict_json((tmp_path / "tmp-ck-timer.json").read_text())

    return compile_and_run


def test_every_kind_of_result_reads_back(run):
    timer = run(r"""
        cktimer_set("third", 5); cktimer_set("third", 1.0 / 3); cktimer_set("undefined", NAN);
        cktimer_text("say \"é\"", "a\\b\n");
        for (int i = 0; i < 100; i++) { cktimer_add("sum", i); cktimer_append("steps", i / 4.0); }
    """)
    assert timer == {
        "third": 1 / 3,
        "undefined": None,
        'say "é"': "a\\b\n",
        "sum": 4950,
        "steps": [i / 4 for i in range(100)],
        "parts": {},
    }


def test_phases_add_up_and_divide(run):
    timer = run("""
        for (int i = 0; i < 4; i++) {
            cktimer_start("work"); spin(0.002); cktimer_append("work", cktimer_stop("work"));
        }
        cktimer_divide_phases(4)
    """)
    assert min(timer["work"]) >= 0.002
    assert timer["parts"] == {"work": pytest.approx(sum(timer["work"]) / 4)}


# This stands in for the C library's clock, so a loop's figures are known exactly.
FAKE_CLOCK = """
    return !cktimer_write(); }
    long long nanoseconds;
    int clock_gettime(clockid_t clock, struct timespec *now) {
        (void)clock;
        nanoseconds += 25;
        *now = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
        return 0; }
    int unused(void) {
"""


def loop_over(run, cost, budget):
    body = f"""
        extern long long nanoseconds;
        long long pass = 0;
        CkTimerLoop loop = cktimer_loop({budget});
        for (; cktimer_next(&loop); pass++) nanoseconds += {cost};
        cktimer_set("median", loop.median); cktimer_set("mean", loop.mean);
        cktimer_set("fastest", loop.fastest); cktimer_set("uncounted", pass - loop.passes);
        cktimer_set("passes", pass); cktimer_set("elapsed", nanoseconds * 1e-9);
        cktimer_set("goes_on", cktimer_next(&loop));
    """
    timer = run(body + FAKE_CLOCK)
    assert timer["uncounted"] == timer["goes_on"] == 0
    return timer


def test_a_loop_resolves_far_less_than_the_clock_costs(run):
    timer = loop_over(run, 2, 0.01)
    assert [timer[key] for key in ("median", "mean", "fastest")] == pytest.approx(
        [2e-9] * 3, rel=1e-3
    )
    assert 0.01 <= timer["elapsed"] < 0.015


def test_a_slow_first_pass_and_a_pause_do_not_spoil_the_median(run):
    timer = loop_over(run, "pass == 0 ? 50000000 : pass == 400000 ? 3000000 : 10", 0.01)
    assert timer["median"] == pytest.approx(10e-9, rel=1e-3)
    assert timer["mean"] > 12e-9


def test_a_pause_longer_than_the_budget_is_not_the_median(run):
    timer = loop_over(run, "pass == 450000 ? 50000000 : 10", 0.04)
    assert timer["median"] == pytest.approx(10e-9, rel=1e-3)
    assert timer["mean"] > 50e-9, "the pause fell in a measured batch"


def test_a_long_body_runs_twice(run):
    timer = loop_over(run, "pass ? 200000000 : 900000000", 0.01)
    assert (timer["passes"], timer["median"]) == (2, pytest.approx(0.2))


def test_a_body_that_costs_nothing_ends(run):
    body = "CkTimerLoop loop = cktimer_loop(0); while (cktimer_next(&loop)) {}"
    assert run(body + 'cktimer_set("passes", loop.passes)')["passes"] > 100


@pytest.mark.parametrize(
    "body, message",
    [
        ('cktimer_start("a")', '"a" was never stopped'),
        ('cktimer_stop("a")', '"a" was stopped without being started'),
        ('cktimer_start("a"); cktimer_start("a"); cktimer_stop("a")', "started twice"),
        ('cktimer_set("a", 1); cktimer_append("a", 1)', "two kinds"),
        ('cktimer_set("parts", 1)', "where the phases go"),
    ],
)
def test_misuse_writes_nothing(run, body, message):
    assert message in run(body, status=1)


def test_an_unwritable_file_is_named(run):
    assert "absent/timer: No such file" in run("", status=1, CKX_TIMER_FILE="absent/timer")


SETTINGS = """
    cktimer_set("size", cktimer_setting("SIZE", 7, 1, 100));
    cktimer_set("mode", cktimer_choice("MODE", (const char *const[]){"slow", "fast", 0}))
"""


def test_settings(run):
    assert run(SETTINGS, SIZE="", MODE="") == {"size": 7, "mode": 0, "parts": {}}
    assert run(SETTINGS, SIZE="100\r", MODE="fast") == {"size": 100, "mode": 1, "parts": {}}


@pytest.mark.parametrize("size", ["0", "101", "1e2", " ", "9" * 30])
def test_a_bad_number_is_named(run, size):
    assert "SIZE must be a whole number from 1 to 100" in run(SETTINGS, status=1, SIZE=size)


def test_a_bad_word_is_named(run):
    assert 'MODE must be one of slow, fast, not "quick"' in run(SETTINGS, status=1, MODE="quick")


def test_the_example_in_the_manual(ckx, source):
    blocks = dict(
        re.findall(r"```(\w+)\n(.*?)```", (source / "docs/reference/timer.md").read_text(), re.S)
    )
    ckx.write("malloc.c", blocks["c"])
    for line in blocks["sh"].splitlines():
        result = ckx.json(*line.split()[1:])

    for variant in result["variants"]:
        metrics = variant["metrics"]
        assert 0 < metrics["execution_time"]["mean"] < metrics["wall_time"]["mean"] / 100
    assert len(result["variants"]) == 2
