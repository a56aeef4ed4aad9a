"""The Compose file's services as separate hosts, with no Docker engine. It needs root, ip and bwrap.

Each host has its own network namespace, name, process ids, /tmp, home and /data, and runs its service's
command as the image's user. A bridge in one more namespace joins them, and nothing else reaches them.
The image is laid out from the Dockerfile's COPY and ENV lines. Maven's jars and the loopback launcher
stand in for Apache's base image, and this Python's packages for `pip install`.
"""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import yaml

from hadoop.loopback.install import HOME as LOOPBACK

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "hadoop/compose.yaml").read_text())["services"]
DOCKERFILE = (ROOT / "hadoop/Dockerfile").read_text().replace("\\\n", " ")
USERS = {"hadoop": 1001, "ada": 1002}
IMAGE_USER = re.findall(r"^USER (\w+)", DOCKERFILE, re.MULTILINE)[-1]
PACKAGES = [path for path in sys.path if path.endswith("site-packages")]
JAVA = (LOOPBACK / "java").resolve()
SYSTEM = [path for path in ("/usr", "/bin", "/sbin", "/lib", "/lib64") if Path(path).exists()]
SYSTEM += [path for name in ("alternatives", "java*", "ld.so*", "ssl") for path in Path("/etc").glob(name)]
START_SECONDS = 300


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


def image_environment():
    pairs = " ".join(re.findall(r"^ENV (.*)", DOCKERFILE, re.MULTILINE)).replace("$PATH", "/usr/bin:/bin")
    return dict(pair.split("=", 1) for pair in pairs.split()) | {"JAVA_HOME": str(JAVA)}


def build_image(opt):
    """Fill the folder that hosts see as /opt."""
    hadoop = opt / "hadoop"
    for folder in ("bin", "share/hadoop/common/lib", "share/hadoop/tools/lib"):
        (hadoop / folder).mkdir(parents=True)
    shutil.copytree(LOOPBACK / "conf/webapps", hadoop / "etc/hadoop/webapps")
    for jar in (LOOPBACK / "jars").iterdir():
        place = "tools" if jar.name.startswith("hadoop-streaming") else "common"
        (hadoop / f"share/hadoop/{place}/lib" / jar.name).symlink_to(jar)
    launcher = re.sub(r"\${daemon:\+.*?}", "", (ROOT / "hadoop/loopback/hadoop").read_text())  # no agent
    launcher = launcher.replace("$home/conf", "$home/etc/hadoop").replace("$home/", f"{LOOPBACK}/")
    launcher = launcher.replace(f"{LOOPBACK}/etc", "$home/etc").replace(f"{LOOPBACK}/java", str(JAVA))
    for name in ("hadoop", "hdfs", "yarn"):
        (hadoop / "bin" / name).write_text(launcher)
        (hadoop / "bin" / name).chmod(0o755)

    for *sources, target in map(str.split, re.findall(r"^COPY (.*/opt/.*)", DOCKERFILE, re.MULTILINE)):
        folder = opt / target.removeprefix("/opt/")
        folder.mkdir(parents=True, exist_ok=True)
        for source in (ROOT / name for name in sources):
            for file in source.iterdir() if source.is_dir() else [source]:
                shutil.copy(file, folder)

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", opt / "actionmine"], check=True)
    (site,) = opt.glob("actionmine/lib/*/site-packages")
    (site / "dependencies.pth").write_text("\n".join(PACKAGES))
    for package in (ROOT / "lib/actionmine", ROOT / "mr_jobs"):
        shutil.copytree(package, site / package.name)
    for cache in site.rglob("__pycache__"):  # the compiled kernels, which Numba reads only where it may write
        cache.chmod(0o777)


class Host:
    def __init__(self, network, service, name, number):
        self.network, self.service, self.name = network, SERVICES[service], name
        self.address, self.port = f"10.99.0.{number}", f"port{number}"
        self.namespace = f"{network.switch}-{number}"
        self.folder = network.folder / name
        self.daemon = None

    def plug_in(self):
        switch = ("-n", self.network.switch)
        self.network.add_namespace(self.namespace)
        ip(*switch, "link", "add", self.port, "type", "veth", "peer", "eth0", "netns", self.namespace)
        ip(*switch, "link", "set", self.port, "master", "bridge0", "up")
        ip("-n", self.namespace, "address", "add", f"{self.address}/24", "dev", "eth0")
        for device in ("lo", "eth0"):
            ip("-n", self.namespace, "link", "set", device, "up")
        for name, owner in {
            "tmp": "hadoop",
            "data": "hadoop",
            **{f"home/{user}": user for user in USERS},
        }.items():
            (self.folder / name).mkdir(parents=True, mode=0o700)
            os.chown(self.folder / name, USERS[owner], USERS[owner])
        (self.folder / "tmp").chmod(0o1777)

    def cut_off(self):
        """Its processes go on, and its packets are lost."""
        ip("-n", self.network.switch, "link", "set", self.port, "nomaster")

    def start(self, command, user=IMAGE_USER, variables=None, **pipes):
        network, is_client = self.network, "working_dir" in self.service
        shared = [
            sys.base_prefix,
            *PACKAGES,
            JAVA,
            *(LOOPBACK / name for name in ("jars", "jvm.options", "classes.jsa")),
        ]
        mounts = [
            ("--dir", "/etc"),
            *(("--ro-bind", path, path) for path in SYSTEM),
            *(("--bind", self.folder / name, f"/{name}") for name in ("tmp", "data", "home")),
            ("--bind" if is_client else "--ro-bind", network.folder / "opt", "/opt"),
            *(("--ro-bind", file, f"/etc/{file.name}") for file in (network.folder / "etc").iterdir()),
            *(("--dir", parent) for path in shared for parent in reversed(Path(path).parents[:-1])),
            *(("--ro-bind", path, path) for path in shared),
            *([("--ro-bind", network.inputs, "/inputs")] if is_client else []),
        ]
        sandbox = [
            *("bwrap", "--die-with-parent", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
            *("--hostname", self.name, "--proc", "/proc", "--dev", "/dev"),
            *("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"),
            *(part for mount in mounts for part in mount),
            *("--chdir", self.service.get("working_dir", "/tmp")),
        ]
        environment = (
            image_environment() | {"HOME": f"/home/{user}", "NUMBA_CACHE_DIR": ""} | (variables or {})
        )
        as_user = [
            "setpriv",
            f"--reuid={USERS[user]}",
            f"--regid={USERS[user]}",
            "--clear-groups",
            "env",
            "-i",
        ]
        as_user += [f"{name}={value}" for name, value in environment.items()]
        line = ["ip", "netns", "exec", self.namespace, *sandbox, *as_user, *command]
        network.processes.append(subprocess.Popen(line, stdin=subprocess.DEVNULL, **pipes))
        return network.processes[-1]

    def run(self, command, **how):
        process = self.start(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **how)
        out, err = process.communicate(timeout=900)
        assert process.returncode == 0, err.decode()
        return out

    def is_healthy(self):
        assert self.daemon.poll() is None, (self.folder / "log").read_text()[-3000:]
        return self.start(self.service["healthcheck"]["test"][1:]).wait() == 0

    def command_lines(self):
        family = psutil.Process(self.daemon.pid).children(recursive=True)
        return [" ".join(process.as_dict(["cmdline"])["cmdline"] or ()) for process in family]


class Network:
    """`inputs` is the folder that the client works in."""

    def __init__(self, folder, inputs, workers):
        self.folder, self.inputs = folder, inputs
        self.switch = f"actionmine-{secrets.token_hex(3)}"
        self.processes, self._namespaces = [], []
        services = [name for name in SERVICES for _ in range(workers if name == "worker" else 1)]
        self.hosts = {service: [] for service in SERVICES}
        for number, service in enumerate(services, 2):
            name = SERVICES[service].get("hostname") or secrets.token_hex(6)  # as Docker names it
            self.hosts[service].append(Host(self, service, name, number))
        (self.client,) = self.hosts["client"]

    def add_namespace(self, name):
        ip("netns", "add", name)
        self._namespaces.append(name)

    def up(self):
        build_image(self.folder / "opt")
        hosts = [host for group in self.hosts.values() for host in group]
        etc = {
            "hosts": ["127.0.0.1 localhost", *(f"{host.address} {host.name}" for host in hosts)],
            "nsswitch.conf": ["hosts: files", "passwd: files", "group: files"],
            "passwd": [f"{user}:x:{uid}:{uid}::/home/{user}:/bin/sh" for user, uid in USERS.items()],
            "group": [f"{user}:x:{uid}:" for user, uid in USERS.items()],
        }
        (self.folder / "etc").mkdir()
        for name, lines in etc.items():
            (self.folder / "etc" / name).write_text("\n".join(lines) + "\n")
        self.add_namespace(self.switch)
        ip("-n", self.switch, "link", "add", "bridge0", "up", "type", "bridge")
        for host in hosts:
            host.plug_in()
        self._start_in_order([host for host in hosts if host is not self.client])

    def _start_in_order(self, daemons):
        healthy, deadline = [], time.monotonic() + START_SECONDS
        while waiting := [host for host in daemons if host not in healthy]:
            assert time.monotonic() < deadline, [host.service["command"] for host in waiting]
            for host in waiting:
                needed = [other for name in host.service.get("depends_on", ()) for other in self.hosts[name]]
                if host.daemon:
                    healthy += [host] * host.is_healthy()
                elif set(needed) <= set(healthy):
                    with (host.folder / "log").open("w") as log:
                        host.daemon = host.start(host.service["command"], stdout=log, stderr=log)
            time.sleep(1)

    def down(self):
        for process in self.processes:
            process.kill()  # and with it, all in its namespace of process ids
            process.wait()
        for name in self._namespaces:
            ip("netns", "delete", name)
