"""What the observer sees of a run, that it says what it cannot, and that it changes nothing."""

import os
import pathlib
import shutil
import tempfile

import pytest
from driver import Ckx
from replay_support import statuses
from software_support import READER, compile_c, lacking_of, record, software

CHEAPLY, CLOSELY = "--warmup=0", "--warmup=1"
BOTH_WAYS = pytest.mark.parametrize("way", [CHEAPLY, CLOSELY])
NOBODY = 65534
STARTER = """#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    char *argv[] = {"cat", "../data.txt", NULL}, *none[] = {NULL};
    pid_t pid;
    %s;
    while (wait(NULL) > 0);
}
"""


def outside(ckx, name="data.txt"):
    return ckx.write(f"../{name}", "1\n").resolve()


def paths(findings):
    return {item.get("path") for item in findings["software"]}


@pytest.mark.parametrize(
    "call",
    [
        'execve("/bin/cat", argv, none)',
        'execvp("cat", argv)',
        'execlp("cat", "cat", argv[1], NULL)',
        'execle("/bin/cat", "cat", argv[1], NULL, none)',
        'if (!vfork()) execv("/bin/cat", argv)',
        'posix_spawnp(&pid, "cat", NULL, NULL, argv, none)',
        'system("cat ../data.txt")',
        'FILE *p = popen("cat ../data.txt", "r"); fgetc(p); pclose(p)',
    ],
)
def test_children_are_followed_however_they_are_started(ckx, call):
    data = outside(ckx)
    compile_c(ckx, "start", STARTER % call)
    found = record(ckx, "./start")
    assert str(data) in paths(found)
    assert "software_unseen" not in found


@pytest.mark.parametrize("end", ["return 0", "_exit(0)", "dlclose(library)"])
def test_a_library_that_is_opened_late_is_seen(ckx, end):
    compile_c(ckx, "../lib/liblate.so", "int late;", "-shared", "-fPIC")
    source = f"""#include <dlfcn.h>
    #include <unistd.h>
    int main(void) {{
        void *library = dlopen("liblate.so", RTLD_NOW);
        if (!library) return 1;
        {end};
    }}"""
    compile_c(ckx, "main", source, "-Wl,-rpath,$ORIGIN/../lib")
    assert software(record(ckx, "./main"))["liblate.so"]["role"] == "library"


@BOTH_WAYS
def test_a_run_finds_its_variables_and_descriptors_as_any_other_does(ckx, way):
    command = "env | grep -v ^CKX_PADDING= > env.$$; ls /proc/self/fd > fds.$$"
    record(ckx, command, way, "--env.LD_PRELOAD=libm.so.6")
    for kind in ("env", "fds"):
        seen = [path.read_text() for path in ckx.cwd.glob(f"{kind}.*")]
        assert len(seen) == 2 + (way == CLOSELY)
        assert len(set(seen)) == 1


@BOTH_WAYS
@pytest.mark.parametrize(
    ("compiler", "sanitizer"), [("gcc", "address"), ("clang", "address"), ("clang", "undefined")]
)
def test_a_sanitized_program_runs_and_is_seen(ckx, way, compiler, sanitizer):
    data = outside(ckx)
    ckx.write("settings.txt", "")
    compile_c(ckx, "main", READER, f"-fsanitize={sanitizer}", compiler=compiler)
    found = record(ckx, "./main 'cat ../*.txt'", way)
    assert {row["status"] for row in ckx.rows("experiment:x")} == {"ok"}
    assert str(data) in paths(found)


def test_a_debugger_still_works(ckx):
    record(ckx, "strace -o trace.txt /bin/true", CLOSELY)
    assert "exit_group(0)" in (ckx.cwd / "trace.txt").read_text()


@pytest.mark.parametrize("command", ["./main", "sh -c './main; true'"])
def test_a_static_program_is_seen_in_a_warm_up_and_is_otherwise_named(ckx, other, command):
    for machine, way in ((ckx, CLOSELY), (other, CHEAPLY)):
        (machine.cwd / "settings.txt").symlink_to(outside(machine))
        compile_c(machine, "main", READER, "-static")
        found = record(machine, command, way)
        lacking = lacking_of(machine.json("zip", "experiment:x"))
        assert ("settings.txt" in lacking) == (way == CLOSELY)
        assert ("main" in found.get("software_unseen", "")) == (way == CHEAPLY)


def test_a_static_tool_of_a_build_is_seen_with_its_children(ckx):
    data = outside(ckx)
    ckx.write("settings.txt", "")
    compile_c(ckx, "tool", READER, "-static")
    found = record(ckx, "true", "--build=./tool 'cat ../*.txt'")
    assert str(data) in paths(found)
    assert "software_unseen" not in found


def test_a_build_whose_calls_were_interrupted_is_made_again(ckx):
    source = """#include <fcntl.h>
    #include <signal.h>
    #include <stdio.h>
    #include <sys/time.h>
    #include <unistd.h>
    static void tick(int number) {}
    int main(void) {
        int failed = 0;
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
        for (int i = 0; i < 5000; i++) failed += close(open("/dev/null", O_RDONLY)) != 0;
        printf("%d", failed);
    }"""
    compile_c(ckx, "tool", source, "-static")
    record(ckx, "true", "--build=./tool > failed")
    assert (ckx.cwd / "failed").read_text() == "0"


def test_a_timed_run_of_many_processes_is_not_followed_to_its_end(ckx, other):
    command = "for i in $(seq 300); do /bin/true; done"
    assert "too often" in record(ckx, command, CHEAPLY)["software_unseen"]
    assert "software_unseen" not in record(other, command, CLOSELY)


@BOTH_WAYS
def test_nothing_is_started_an_extra_time(ckx, way):
    ckx.write("bin/python3", "#!/bin/sh\necho >> starts\n", executable=True)
    record(ckx, "bin/python3", "--build=bin/python3", way)
    assert (ckx.cwd / "starts").read_text().count("\n") == 3 + (way == CLOSELY)


@BOTH_WAYS
@pytest.mark.parametrize("fault", ["gone", "no library", "static", "in a script"])
def test_a_preload_that_did_not_load_makes_its_variant_unavailable(ckx, way, fault):
    library = compile_c(ckx, "libfast.so", "int fast;", "-shared", "-fPIC")
    compile_c(ckx, "main", "int main(void) {}", *["-static"] * (fault == "static"))
    if fault == "no library":
        library.write_text("text")
    elif fault != "static":
        library.unlink()
    command, factor = "./main", "env.LD_PRELOAD"
    if fault == "in a script":
        ckx.write("bench", '#!/bin/sh\nLD_PRELOAD="$1" ./main\n', executable=True)
        command, factor = "./bench {lib}", "lib"
    found = record(ckx, command, f"--vary={factor}=,{library}", way)
    assert statuses(found) == ["ok", "unavailable"]
    assert "libfast.so" in found["variants"][1]["reason"]


def test_a_preload_that_loads_is_software(ckx):
    library = compile_c(ckx, "../libfast.so", "int fast;", "-shared", "-fPIC").resolve()
    found = record(ckx, "/bin/true", f"--vary=env.LD_PRELOAD=,{library}")
    assert ["libfast.so" in software(variant) for variant in found["variants"]] == [False, True]


@pytest.fixture
def ordinary(build):
    """ckx for a user who is not root, in a folder with a program that makes one root."""
    if os.geteuid() != 0:
        pytest.skip("only root can make a setuid program for another user")
    with tempfile.TemporaryDirectory(prefix="ckx-") as name:
        folder = pathlib.Path(name)
        if os.statvfs(folder).f_flag & os.ST_NOSUID:
            pytest.skip("the temporary folder allows no setuid programs")
        for part in ("ckx", "ckx-launch", "ckx-observe", "libckx-observe.so"):
            shutil.copy(build / part, folder)
        ckx = Ckx(folder / "ckx", folder)
        ckx.env["HOME"] = name
        source = "#include <unistd.h>\nint main(void) { return geteuid() != 0; }"
        compile_c(ckx, "elevated", source)
        os.chown(ckx.cwd / "elevated", 0, NOBODY)
        (ckx.cwd / "elevated").chmod(0o4750)
        for path in (folder, ckx.cwd):
            os.chown(path, NOBODY, NOBODY)
        yield ckx


@BOTH_WAYS
@pytest.mark.parametrize("command", ["./elevated", "sh -c ./elevated", "./static ./elevated"])
def test_a_setuid_program_keeps_its_privileges(ordinary, way, command):
    ordinary.write("settings.txt", "")
    compile_c(ordinary, "static", READER, "-static")
    found = record(ordinary, command, way, user=NOBODY, group=NOBODY)
    assert {row["status"] for row in ordinary.rows("experiment:x")} == {"ok"}
    assert found["software_unseen"]


def test_an_ordinary_user_sees_into_a_static_program(ordinary):
    data = outside(ordinary)
    ordinary.write("settings.txt", "")
    compile_c(ordinary, "static", READER, "-static")
    found = record(ordinary, "./static 'cat ../*.txt'", CLOSELY, user=NOBODY, group=NOBODY)
    assert str(data) in paths(found)
    assert "software_unseen" not in found
