"""A private sshd and a private two-node Slurm: on loopback, with files and users of their own."""

import contextlib
import os
import pathlib
import pwd
import shutil
import signal
import socket
import subprocess

from driver import wait_until


class Absent(Exception):
    """A program that a server needs is not on this machine."""


def find_program(name, build):
    """As quickstart unpacked it, or else as installed."""
    unpacked = f"{build}/servers/usr/sbin:{build}/servers/usr/bin"
    found = (
        shutil.which(name, path=unpacked)
        or shutil.which(f"{name}-wlm", path=unpacked)  # Debian's name for Slurm's daemons
        or shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    )
    if not found:
        raise Absent(f"{name} is not installed; ./quickstart --test provides it")
    return pathlib.Path(found)


def children(pid):
    tasks = pathlib.Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


class Daemons:
    """Through nss_wrapper they see a host called localhost, and a home that is not the user's."""

    def __init__(self, folder, build):
        self.folder, self.build, self.processes, self.sockets = folder, build, [], []
        self.user = pwd.getpwuid(os.getuid()).pw_name
        self.home = folder / "home"
        self.home.mkdir()
        (folder / "passwd").write_text(
            f"{self.user}:*:{os.getuid()}:{os.getgid()}::{self.home}:/bin/sh\n"
            "sshd:*:65534:65534::/:/bin/false\n"
        )
        (folder / "group").write_text(f"{self.user}:x:{os.getgid()}:\n")
        (folder / "hosts").write_text("127.0.0.1 localhost\n")
        self.daemon_env = {
            "PATH": os.defpath,
            "LD_PRELOAD": "libnss_wrapper.so",
            "NSS_WRAPPER_HOSTNAME": "localhost",
            **{f"NSS_WRAPPER_{n.upper()}": str(folder / n) for n in ("passwd", "group", "hosts")},
        }
        if subprocess.run(["true"], env=self.daemon_env, capture_output=True, check=True).stderr:
            raise Absent("nss_wrapper is not installed; ./quickstart --test provides it")

    def program(self, name):
        return find_program(name, self.build)

    def daemon(self, name):
        """Slurm's daemons go by the name that they are started with."""
        program, link = self.program(name), self.folder / name
        if program.name == name:
            return program
        if not link.exists():
            link.symlink_to(program)
        return link

    def reserve_port(self):
        """It stays bound, so that no other test is given it before the daemon listens there."""
        holder = socket.socket()
        self.sockets.append(holder)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def start(self, name, *arguments):
        with open(self.folder / "log", "a") as log:
            self.processes.append(
                subprocess.Popen(
                    [self.daemon(name), *arguments],
                    env=self.daemon_env,
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            )

    def log(self):
        return (self.folder / "log").read_text()

    def wait_until(self, ready):
        def is_up():
            assert all(process.poll() is None for process in self.processes), self.log()
            return ready()

        wait_until(is_up)

    def close(self):
        for process in reversed(self.processes):
            process.kill()
            process.wait()
        for holder in self.sockets:
            holder.close()


class Sshd(Daemons):
    """`ssh -F config box` logs in. With `env`, plain `ssh` and git do so too."""

    def launch(self):
        folder = self.folder
        self.port = self.reserve_port()
        for key in ("host_key", "user_key"):
            keygen = [self.program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key]
            subprocess.run(keygen, cwd=folder, check=True)
        (folder / "known_hosts").write_text("box " + (folder / "host_key.pub").read_text())
        self.bin = self.home / "bin"
        self.bin.mkdir()
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host_key\n"
            f"AuthorizedKeysFile {folder}/user_key.pub\nPidFile none\nStrictModes no\nUsePAM no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nDisableForwarding yes\n"
            f"KexAlgorithms curve25519-sha256\nSetEnv PATH={self.bin}:{os.defpath}\n"
        )
        # From OpenSSH 9.8, sshd has parts that it looks for where they would be installed.
        with open(folder / "sshd_config", "a") as config:
            for part in "session", "auth":
                path = self.build / f"servers/usr/lib/openssh/sshd-{part}"
                if path.exists():
                    config.write(f'Sshd{part.title()}Path "{path}"\n')
        self.config = folder / "ssh_config"
        self.config.write_text(
            f"Host *\nHostName 127.0.0.1\nPort {self.port}\nUser {self.user}\nHostKeyAlias box\n"
            f"IdentityFile {folder}/user_key\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
            "BatchMode yes\n"
        )
        client = folder / "client/ssh"
        client.parent.mkdir()
        client.write_text(f'#!/bin/sh\nexec {self.program("ssh")} -F {self.config} "$@"\n')
        client.chmod(0o755)
        self.env = {"PATH": f"{client.parent}:{os.environ['PATH']}", "GIT_SSH_COMMAND": str(client)}
        if os.getuid() == 0:
            # The empty folder into which sshd confines its unprivileged half.
            pathlib.Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        self.start("sshd", "-D", "-e", "-f", folder / "sshd_config")
        self.wait_until(lambda: "Server listening" in self.log())

    def drop_connections(self):
        """Ends the server's side of every connection, but not the commands that they started."""

        def servers(pid):
            for child in children(pid):
                with contextlib.suppress(OSError):
                    if pathlib.Path(f"/proc/{child}/comm").read_text().startswith("sshd"):
                        yield from servers(child)
                        yield child

        for pid in list(servers(self.processes[0].pid)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


class Slurm(Daemons):
    """Nodes n1 and n2, in the partition `all`; `second` holds n2 alone. Clients need `env`.

    A job in `urgent` preempts the others on n2.
    """

    def launch(self, max_array_size=4):
        folder = self.folder
        ports = [self.reserve_port() for _ in range(3)]
        (folder / "state").mkdir()
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        settings = f"""
            ClusterName=test SlurmctldHost=localhost(127.0.0.1) SlurmctldPort={ports[0]}
            SlurmUser={self.user} SlurmdUser={self.user}
            AuthType=auth/munge CredType=cred/munge AuthInfo=socket={folder}/munge
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
            StateSaveLocation={folder}/state SlurmdSpoolDir={folder}/%n
            SlurmctldPidFile={folder}/ctld.pid SlurmdPidFile={folder}/%n.pid
            ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none
            SelectType=select/cons_tres SelectTypeParameters=CR_CPU
            SlurmdParameters=config_overrides MailProg=/bin/true ReturnToService=2 KillWait=5
            SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
            MaxArraySize={max_array_size} MessageTimeout=60
            PreemptType=preempt/partition_prio PreemptMode=REQUEUE
        """.split()
        for number in (1, 2):
            settings.append(
                f"NodeName=n{number} NodeHostname=localhost NodeAddr=127.0.0.1 "
                f"Port={ports[number]} CPUs=2"
            )
        settings.append("PartitionName=all Nodes=ALL Default=YES State=UP")
        settings.append("PartitionName=second Nodes=n2 State=UP")
        settings.append("PartitionName=urgent Nodes=n2 State=UP PriorityTier=2")
        (folder / "slurm.conf").write_text("\n".join(settings) + "\n")
        self.daemon_env["SLURM_CONF"] = str(folder / "slurm.conf")
        self.env = {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{self.program('sbatch').parent}:{os.environ['PATH']}",
        }

        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        files = ("--key-file=key", "--pid-file=munge.pid", "--seed-file=seed")
        self.start("munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
        self.wait_until((folder / "munge.pid").exists)
        self.start("slurmctld", "-D")
        self.wait_until(lambda: "Running as primary controller" in self.log())
        for node in ("n1", "n2"):
            self.start("slurmd", "-D", "-N", node, "-d", self.daemon("slurmstepd"))
        self.wait_until(
            lambda: self("sinfo", "-h", "-N", "-p", "all", "-o", "%t").split() == ["idle", "idle"]
        )

    def __call__(self, name, *arguments):
        command = [self.program(name), *arguments]
        env = {**os.environ, **self.env}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

    def drain(self):
        """Cancels whatever is left in this cluster's queue."""
        self("scancel", "--me")
        wait_until(lambda: not self("squeue", "-h"))
