"""People with git settings of their own, and the real git as a witness."""

import subprocess

from driver import Ckx


class Person(Ckx):
    """ckx with its own home, and none of the git settings of whoever runs the tests."""

    def __init__(self, build, folder, settings=""):
        super().__init__(build / "ckx", folder)
        self.env = {key: value for key, value in self.env.items() if not key.startswith("GIT_")}
        self.env |= {
            "HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder / "config"),
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
            "PATH": f"{build}:{self.env['PATH']}",
            "no_proxy": "127.0.0.1",
        }
        self.settings = folder / ".gitconfig"
        self.settings.write_text(
            f"[user]\nname = {folder.name}\nemail = {folder.name}@example.org\n{settings}\n"
        )

    def git(self, *arguments, cwd=None, text=None):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=cwd or self.cwd,
            env=self.env,
            input=text or "",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{arguments}\n{done.stdout}\n{done.stderr}"
        return done.stdout.strip()

    def commit(self, message, files, cwd=None):
        """Commits these files with git; None removes one. Returns the commit."""
        for name, text in files.items():
            path = (cwd or self.cwd) / name
            if text is None:
                path.unlink()
            else:
                self.write(path, text, executable=text.startswith("#!"))
        self.git("add", "--all", cwd=cwd)
        self.git("commit", "--allow-empty", "-m", message, cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)


def snapshot(folder, without=None):
    """Every file's content, but for those under the top folder `without`."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.relative_to(folder).parts[0] != without
    }
