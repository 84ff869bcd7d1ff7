"""--trace=cpu on real runs, with perf events and as an ordinary user who is refused them."""

import json
import os
import pathlib
import shutil
import subprocess
import tempfile

import pytest
from driver import Ckx
from profile_support import READER, compile_spinner

NOBODY = 65534
PARTS = ("ckx", "ckx-launch", "ckx-observe", "libckx-observe.so", "ckx-profile", "libckx-sample.so")
# A sample stands for up to 10 ms.
SLACK = 0.015


@pytest.fixture(scope="module")
def refused(build, source):
    """A folder that anyone may read, with a ckx that is refused perf events."""
    with tempfile.TemporaryDirectory(prefix="ckx-") as name:
        folder = pathlib.Path(name)
        folder.chmod(0o755)
        for part in PARTS:
            shutil.copy(build / part, folder)
        subprocess.run(["cc", source / "tests/refuse_perf.c", "-o", folder / "refuse"], check=True)
        drop = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups" * (os.geteuid() == 0)
        (folder / "start").write_text(f'#!/bin/sh\nexec {drop} {folder}/refuse {folder}/ckx "$@"\n')
        (folder / "start").chmod(0o755)
        yield folder


@pytest.fixture
def ordinary(refused):
    folder = pathlib.Path(tempfile.mkdtemp(dir=refused))
    ckx = Ckx(refused / "start", folder)
    ckx.env["HOME"] = str(folder)
    for path in (folder, ckx.cwd):
        path.chmod(0o777)
    ckx.sampler = "timer"
    return ckx


@pytest.fixture(params=["perf", "timer"])
def sampling(request, ckx):
    if request.param == "timer":
        return request.getfixturevalue("ordinary")
    ckx.sampler = "perf"
    return ckx


def sampled(ckx, command, *flags, rounds=1, status=0):
    flags = [*flags, "--trace=cpu", f"--repetitions={rounds}", "--record_uoa=x"]
    result = ckx.json("benchmark", f"--cmd={command}", *flags, status=status)
    for path in ckx.path("experiment:x").glob("*.traces/*/stacks.txt"):
        used = path.read_text().partition("\n")[0].split()[-1]
        if (ckx.sampler, used) == ("perf", "timer"):
            pytest.skip("this machine refuses perf events")
        assert used == ckx.sampler
    return result


def own_times(ckx, command, *flags):
    sampled(ckx, command, *flags)
    (variant,) = ckx.json("trace", "experiment:x")["variants"]
    return {function["name"]: function["self"] for function in variant["functions"]}


def said(ckx):
    return " ".join(ckx("show", "experiment:x").stdout.split())


def test_a_slower_function_is_named_with_its_caller_without_frame_pointers(sampling):
    compile_spinner(sampling, "reader.c", READER, "-fomit-frame-pointer")
    result = sampled(sampling, "./reader {ms}", "--vary=ms=20,100", rounds=6)
    first = result["comparisons"][0]["functions"][0]
    assert (first["name"], first["caller"], first["shown"]) == ("parse_number", "read_row", True)
    assert first["baseline"] == pytest.approx(0.02, abs=SLACK)
    assert first["difference"] == pytest.approx(0.08, abs=SLACK)
    assert 0 < first["low"] < first["difference"] < first["high"]
    (sampling.cwd / "reader").unlink()
    assert "in `parse_number`, called from `read_row`" in said(sampling)


def test_threads_that_block_signals_and_child_processes_are_sampled(sampling):
    source = r"""
    #include <pthread.h>
    #include <signal.h>
    #include <sys/wait.h>
    #include <unistd.h>
    APART void *in_thread(void *unused) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, NULL);
        SPIN(60);
        return NULL;
    }
    APART void in_child(void) { SPIN(50); }
    APART void after_exec(void) { SPIN(70); }
    int main(int argc, char **argv) {
        pthread_t threads[2];
        if (argc > 1) return after_exec(), 0;
        if (!fork()) return in_child(), execl(argv[0], argv[0], "again", NULL);
        for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, in_thread, NULL);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
        wait(NULL);
        usleep(50000);
    }"""
    compile_spinner(sampling, "tree.c", source)
    times = own_times(sampling, "sh -c './tree; true'")
    for name, seconds in {"in_thread": 0.12, "in_child": 0.05, "after_exec": 0.07}.items():
        assert times[name] == pytest.approx(seconds, rel=0.3, abs=SLACK), name


def test_names_are_demangled_and_stripped_code_goes_by_its_library(sampling):
    hidden = "static APART void hidden(void) { SPIN(60); }\nvoid entry(void) { hidden(); SPIN(0); }"
    compile_spinner(sampling, "lib.c", hidden, "-shared", "-fPIC", "-s")
    (sampling.cwd / "lib").rename(sampling.cwd / "libwork.so.1.2")
    source = r"""
    #include <dlfcn.h>
    namespace csv { namespace { template <class T> APART void parse(T ms) { SPIN(ms); } } }
    APART void legacy() asm("_ZN4rows5split17h0123456789abcdefE");
    void legacy() { SPIN(40); }
    APART void modern() asm("_RNvCs1234_7mycrate4join");
    void modern() { SPIN(40); }
    int main() {
        csv::parse(40);
        legacy();
        modern();
        ((void (*)())dlsym(dlopen("./libwork.so.1.2", RTLD_NOW), "entry"))();
    }"""
    compile_spinner(sampling, "names.cpp", source)
    times = own_times(sampling, "./names")
    for name in ("csv::parse<int>", "rows::split", "mycrate::join", "[libwork.so]"):
        assert times[name] > 0.015, name
    assert times["entry"] < SLACK


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="its code is x86's")
def test_generated_code_is_named_by_its_perf_map(sampling):
    source = r"""
    #include <stdio.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <unistd.h>
    int main(void) {
        static const char count_down[] = "\x48\xff\xcf\x75\xfb\xc3";
        char path[64], *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(code, count_down, sizeof count_down);
        ((void (*)(long))code)(300000000);
        sprintf(path, "/tmp/perf-%d.map", getpid());
        FILE *map = fopen(path, "w"), *note = fopen("map", "w");
        fprintf(map, "%lx 6 replaced\nno entry\n", (long)code);
        fprintf(map, "%p 0x6 JS:*parse /home/a/b.js:3:9\n", code);
        fputs(path, note);
    }"""
    compile_spinner(sampling, "jit.c", source)
    times = own_times(sampling, "./jit")
    os.unlink((sampling.cwd / "map").read_text())
    assert max(times, key=times.get) == "parse (b.js)"


@pytest.mark.parametrize("debugging", ["-g", "-g0"])
def test_a_function_that_one_build_inlines_is_no_change(ckx, debugging):
    ckx.sampler = "perf"
    source = """
    static inline __attribute__((HOW)) void helper(void) { SPIN(60); }
    APART void work(void) { helper(); SPIN(10); }
    int main(void) { work(); SPIN(5); }"""
    for how in ("noinline", "always_inline"):
        compile_spinner(ckx, f"{how}.c", source, f"-DHOW={how}", debugging)
    result = sampled(ckx, "./{how}", "--vary=how=noinline,always_inline", rounds=4)
    functions = {function["name"]: function for function in result["comparisons"][0]["functions"]}
    assert "helper" not in functions
    assert functions["work"]["includes"] == ["helper"]
    assert abs(functions["work"]["difference"]) < SLACK


def test_sampling_changes_no_outcome(ordinary):
    source = r"""
    #include <poll.h>
    #include <signal.h>
    int main(void) {
        for (int i = 0; i < 20; i++) {
            SPIN(1);
            if (poll(NULL, 0, 2) != 0) return 1;
        }
        for (int number = 1; number < 32; number++) signal(number, SIG_DFL);
        SPIN(20);
    }"""
    compile_spinner(ordinary, "careful.c", source, "-fsanitize=address")
    compile_spinner(ordinary, "reader.c", READER, "-static")
    result = sampled(ordinary, "./careful && ./reader 1")
    assert result["variants"][0]["status"] == "ok"


def test_small_stacks_and_a_handler_for_every_signal_are_left_in_peace(ordinary):
    source = r"""
    #include <signal.h>
    #include <sys/mman.h>
    #include <ucontext.h>
    static volatile int caught;
    static void count(int number) { caught++; }
    APART void coroutine(void) { for (volatile int i = 0; i < 100000000; i++) continue; }
    int main(void) {
        ucontext_t here, there;
        char *pages = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages, 1 << 16, PROT_NONE);
        for (int number = SIGALRM; number < 32; number++) signal(number, count);
        getcontext(&there);
        there.uc_stack = (stack_t){.ss_sp = pages + (1 << 16), .ss_size = 512};
        there.uc_link = &here;
        makecontext(&there, coroutine, 0);
        swapcontext(&here, &there);
        sigaltstack(&(stack_t){.ss_sp = pages + (1 << 16), .ss_size = 2048}, NULL);
        SPIN(20);
        raise(SIGURG);
        return caught != 1;
    }"""
    compile_spinner(ordinary, "small.c", source)
    assert own_times(ordinary, "./small")["coroutine"] > 0


def test_a_library_at_the_address_of_an_unloaded_one_has_its_own_names(sampling):
    for name, ms in ("first", 10), ("later", 35):
        compile_spinner(sampling, f"{name}.c", f"void {name}(void) {{ SPIN({ms}); }}", "-shared")
    source = r"""
    #include <dlfcn.h>
    static void call(const char *path) {
        void *library = dlopen(path, RTLD_NOW);
        ((void (*)(void))dlsym(library, path + 2))();
        dlclose(library);
    }
    int main(void) { for (int i = 0; i < 4; i++) call("./first"), call("./later"); }"""
    compile_spinner(sampling, "host.c", source)
    times = own_times(sampling, "./host")
    assert times["later"] > 2 * times.get("first", 0)


def test_children_that_the_kernel_forgets_are_not_called_waiting(ckx):
    source = r"""
    #include <signal.h>
    #include <sys/wait.h>
    #include <unistd.h>
    int main(int argc, char **argv) {
        signal(SIGCHLD, SIG_IGN);
        if (!fork()) SPIN(atoi(argv[1]));
        wait(NULL);
    }"""
    compile_spinner(ckx, "forgets.c", source)
    result = ckx.json("benchmark", "--cmd=./forgets {ms}", "--vary=ms=100,250", "--repetitions=3")
    assert "cause" not in result["comparisons"][0]
    assert "user_time" not in result["variants"][1]["metrics"]


def test_code_that_escapes_the_timer_is_said_to(ordinary):
    compile_spinner(ordinary, "reader.c", READER, "-static")
    result = sampled(ordinary, "./reader {ms}", "--vary=ms=1,100", "--metric=user_time", rounds=4)
    assert result["comparisons"][0]["functions"] == []
    assert "are in code that could not be sampled" in said(ordinary)


def test_a_tripped_gate_gives_the_replay_that_explains_it(ckx):
    compile_spinner(ckx, "reader.c", READER)
    flags = ["--vary=ms=1,150", "--repetitions=5", "--metric=user_time", "--gate=5"]
    printed = ckx("benchmark", "--cmd=./reader {ms}", *flags, status=3).stdout
    (command,) = [line.split() for line in printed.splitlines() if "ckx replay" in line]
    again = ckx.json(*command[1:], status=3)
    assert again["comparisons"][0]["functions"][0]["name"] == "parse_number"
    assert "command" not in again["gate"]


def test_runs_that_are_not_recorded_are_explained_too(ckx):
    compile_spinner(ckx, "reader.c", READER)
    flags = ["--vary=ms=1,80", "--repetitions=2", "--trace=cpu", "--no_record"]
    result = ckx.json("benchmark", "--cmd=./reader {ms}", *flags)
    assert result["comparisons"][0]["functions"][0]["name"] == "parse_number"


def test_an_archive_has_the_profiles_and_a_lone_variant_lists_its_functions(ckx, other):
    compile_spinner(ckx, "reader.c", READER)
    ckx("benchmark", "--cmd=./reader 100", "--trace=cpu", "--repetitions=1", "--record_uoa=x")
    ckx("zip", "experiment:x", "--archive_name=x.zip")
    other("add", "repo:theirs", f"--zip={ckx.cwd / 'x.zip'}")
    (variant,) = other.json("show", "theirs:experiment:x")["variants"]
    assert variant["parts"][0]["name"] == "parse_number"
    other("trace", "theirs:experiment:x", "--speedscope=x.json")
    assert {"name": "read_row"} in json.loads((other.cwd / "x.json").read_text())["shared"][
        "frames"
    ]
