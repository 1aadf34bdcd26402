"""Real Kafka, PostgreSQL and PgBouncer on loopback, which a test can stop, kill and start again at the same address."""

import os
import pwd
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from tests.certificates import make_certificates
from tests.scram import quick_verifier
from tests.watchdogs import Watchdog, remove_when_we_die, signal_when_we_die

HOST = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 30
DOWNLOAD_SECONDS = 900

KAFKA_BROKER = Path(__file__).with_name("kafka-broker")
KAFKA_BROKER_UNAVAILABLE = 69


class NotInstalled(Exception):
    """This machine lacks something that a server needs. The message says what to install."""


class Server(ABC):
    """A process with its own folder and ports. `with` starts it, and afterwards leaves nothing behind."""

    stop_signal = signal.SIGTERM
    kill_signal = signal.SIGKILL

    def __init__(self, name: str, *, ports: int) -> None:
        self._cleanup = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        self._watchdog: Watchdog | None = None
        self._process_options: dict[str, Any] = {}
        # Not under pytest's folder, which only its owner may enter: PostgreSQL may run as another user.
        folder = tempfile.TemporaryDirectory(prefix=f"rledger-{name}-")
        self.folder = Path(folder.name)
        # The stack unwinds in reverse, so the watchdog stays until the folder is gone.
        self._cleanup.callback(remove_when_we_die(self.folder).dismiss)
        self._cleanup.enter_context(folder)
        self.log = self.folder / "server.log"
        self.port = _claim_ports(ports, self._cleanup)

    def __enter__(self) -> Self:
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self.kill()

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Return once the server takes requests. Does nothing if it is running."""
        if self.running:
            return
        self.kill()
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                start_new_session=True,
                **self._process_options,
            )
        self._watchdog = signal_when_we_die(self._process.pid, self.kill_signal)
        deadline = time.monotonic() + START_SECONDS
        while not self._ready():
            if not self.running or time.monotonic() > deadline:
                self.kill()
                tail = self.log.read_text(errors="replace")[-4000:]
                raise RuntimeError(f"{type(self).__name__} did not start. Its log ends:\n{tail}")
            time.sleep(0.05)

    def stop(self) -> None:
        """Shut down cleanly."""
        self._end(self.stop_signal)

    def kill(self) -> None:
        """Crash, so that the next start has to recover from the server's own log."""
        self._end(self.kill_signal)

    def restart(self, *, crash: bool = False) -> None:
        with self.down(crash=crash):
            pass

    @contextmanager
    def down(self, *, crash: bool = False) -> Iterator[None]:
        """An outage that ends with the block, so that a failing test does not take a shared server from the rest."""
        self._end(self.kill_signal if crash else self.stop_signal)
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Suspends the server and its children for the block. The system still accepts connections for it."""
        assert self._process is not None
        parent = self._process.pid
        with ExitStack() as thaw:
            thaw.enter_context(suspended(parent))
            for child in _children_of(parent):
                thaw.enter_context(suspended(child))
            yield

    def _run_as_nobody(self) -> None:
        """For a server that refuses to run as root."""
        if os.geteuid() == 0:
            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self._process_options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def _end(self, how: signal.Signals) -> None:
        if self._process is not None and self.running:
            os.killpg(self._process.pid, how)
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()
        if self._watchdog is not None:
            self._watchdog.dismiss()
        self._process = self._watchdog = None

    @abstractmethod
    def _prepare(self) -> None:
        """Fill the folder before the first start, or raise `NotInstalled`."""

    @abstractmethod
    def _command(self) -> list[str]: ...

    @abstractmethod
    def _ready(self) -> bool: ...


class KafkaBroker(Server):
    """One broker in KRaft mode. `settings` override those in `tests/kafka-broker`."""

    def __init__(self, settings: Mapping[str, str] | None = None) -> None:
        # The listener, the controller, and room for the listeners of `SecureKafkaBroker`.
        super().__init__("kafka", ports=6)
        self.address = f"{HOST}:{self.port}"
        self._settings = dict(settings or {})
        self._client_ports = [self.port]
        self._format_options: list[str] = []

    def create_topic(self, name: str, *, partitions: int = 1, configs: Mapping[str, str] | None = None) -> None:
        # Importing kafka is slow, and most test runs never need it.
        from kafka import KafkaAdminClient

        topic = {"num_partitions": partitions, "replication_factor": 1, "configs": dict(configs or {})}
        admin = KafkaAdminClient(bootstrap_servers=self.address)
        try:
            admin.create_topics({name: topic}, wait_for_metadata=True)
        finally:
            admin.close()

    def _prepare(self) -> None:
        fetch = subprocess.run([KAFKA_BROKER, "--fetch"], capture_output=True, text=True, timeout=DOWNLOAD_SECONDS)
        if fetch.returncode == KAFKA_BROKER_UNAVAILABLE:
            raise NotInstalled(fetch.stderr.strip())
        if fetch.returncode:
            raise RuntimeError(fetch.stderr)
        lines = [f"{key}={value}\n" for key, value in self._settings.items()]
        (self.folder / "overrides.properties").write_text("".join(lines))

    def _command(self) -> list[str]:
        return [str(KAFKA_BROKER), str(self.folder), str(self.port), "overrides.properties", *self._format_options]

    def _ready(self) -> bool:
        # Kafka opens its listeners last, when it has recovered its logs and the controller has let it in.
        return all(_listening(port) for port in self._client_ports)


class SecureKafkaBroker(KafkaBroker):
    """A broker with a listener for each way to connect. `address` stays open, for a test's own set-up and checks."""

    username = "ledger"
    password = "kafka-pw-7c41e9"
    mechanisms = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")

    def __init__(self, settings: Mapping[str, str] | None = None) -> None:
        super().__init__(settings)
        self._client_ports += range(self.port + 2, self.port + 6)
        self.sasl_address = f"{HOST}:{self.port + 2}"
        self.sasl_ssl_address = f"{HOST}:{self.port + 3}"
        self.ssl_address = f"{HOST}:{self.port + 4}"
        self.mutual_ssl_address = f"{HOST}:{self.port + 5}"
        self.ca_file = self.folder / "ca.crt"
        self.client_cert_file = self.folder / "client.crt"
        self.client_key_file = self.folder / "client.key"

    def _prepare(self) -> None:
        if not shutil.which("openssl"):
            raise NotInstalled("making TLS certificates needs openssl on PATH (Debian: openssl)")
        make_certificates(self.folder)
        self._settings = self._listener_settings() | self._sasl_settings() | self._settings
        self._format_options = [
            f"--add-scram={mechanism}=[name={self.username},password={self.password}]"
            for mechanism in self.mechanisms
            if mechanism != "PLAIN"
        ]
        super()._prepare()

    def _listener_settings(self) -> dict[str, str]:
        listeners = [
            ("PLAINTEXT", "PLAINTEXT", self.address),
            ("CONTROLLER", "PLAINTEXT", f"{HOST}:{self.port + 1}"),
            ("SASL_PLAINTEXT", "SASL_PLAINTEXT", self.sasl_address),
            ("SASL_SSL", "SASL_SSL", self.sasl_ssl_address),
            ("SSL", "SSL", self.ssl_address),
            ("MUTUAL", "SSL", self.mutual_ssl_address),
        ]
        return {
            "listeners": ",".join(f"{name}://{address}" for name, _, address in listeners),
            "listener.security.protocol.map": ",".join(f"{name}:{protocol}" for name, protocol, _ in listeners),
            "listener.name.mutual.ssl.client.auth": "required",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(self.folder / "server.pem"),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(self.ca_file),
        }

    def _sasl_settings(self) -> dict[str, str]:
        package = "org.apache.kafka.common.security"
        plain = f'{package}.plain.PlainLoginModule required user_{self.username}="{self.password}";'
        scram = f"{package}.scram.ScramLoginModule required;"
        return {"sasl.enabled.mechanisms": ",".join(self.mechanisms)} | {
            f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config": plain if mechanism == "PLAIN" else scram
            for listener in ("sasl_plaintext", "sasl_ssl")
            for mechanism in self.mechanisms
        }


class PostgresServer(Server):
    """The system's PostgreSQL. It always asks for a password, and `username` owns its databases but is no superuser."""

    username = "ledger"
    password = "postgres-pw-52d8b3"

    # SIGTERM would wait for every client to leave.
    stop_signal = signal.SIGINT
    # PostgreSQL's own crash: no checkpoint, and recovery at the next start. SIGKILL would orphan busy backends.
    kill_signal = signal.SIGQUIT

    def __init__(self, settings: Mapping[str, str] | None = None) -> None:
        super().__init__("postgres", ports=1)
        self.admin_url = f"postgresql://postgres:{self.password}@{HOST}:{self.port}/postgres"
        # Without fsync a commit still survives a crash of the server, though not one of the machine.
        self._settings = {"fsync": "off", "listen_addresses": HOST, "unix_socket_directories": "", **(settings or {})}

    def create_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name} OWNER {self.username}")
        return f"postgresql://{self.username}:{self.password}@{HOST}:{self.port}/{name}"

    def drop_database(self, url: str) -> None:
        self.execute(f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} WITH (FORCE)")

    def execute(self, statement: str) -> list[tuple[Any, ...]]:
        """Runs it as the superuser."""
        # An optional dependency: the tests on SQLite run without it.
        import psycopg

        with psycopg.connect(self.admin_url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def _prepare(self) -> None:
        if find_spec("psycopg") is None:
            raise NotInstalled("PostgreSQL needs psycopg (pip install '.[postgres]')")
        self.programs = _postgres_programs()
        self._run_as_nobody()
        self._run("initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync", "--auth=reject")
        rules = [f"host {database} all {HOST}/32 scram-sha-256\n" for database in ("all", "replication")]
        (self.folder / "data" / "pg_hba.conf").write_text("".join(rules))
        verifier = quick_verifier(self.password)
        roles = (
            f"ALTER ROLE postgres PASSWORD '{verifier}';\nCREATE ROLE {self.username} LOGIN PASSWORD '{verifier}';\n"
        )
        options = ["--fsync=off", "--exit_on_error=on"]
        self._run("postgres", "--single", "-D", "data", *options, "postgres", stdin=roles)

    def _run(self, program: str, *arguments: str, stdin: str = "") -> None:
        done = subprocess.run(
            [self.programs / program, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=self.folder,
            timeout=START_SECONDS,
            **self._process_options,
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed:\n{done.stderr}")

    def _command(self) -> list[str]:
        options = [f"--{key}={value}" for key, value in self._settings.items()]
        return [str(self.programs / "postgres"), "-D", "data", "-p", str(self.port), *options]

    def _ready(self) -> bool:
        # The port opens before recovery ends, so ask the server.
        ask = [str(self.programs / "pg_isready"), "--quiet", "--dbname", self.admin_url]
        return subprocess.run(ask).returncode == 0


class PostgresCopy(PostgresServer):
    """Starts from the files of a stopped server, which is much quicker than `initdb`."""

    def __init__(self, original: PostgresServer) -> None:
        super().__init__()
        self._original = original

    def _prepare(self) -> None:
        self.programs = self._original.programs
        self._run_as_nobody()
        subprocess.run(["cp", "-Rp", self._original.folder / "data", self.folder], check=True)


class PostgresStandby(PostgresServer):
    """A copy of `primary` that follows it, under the name `standby`."""

    def __init__(self, primary: PostgresServer) -> None:
        super().__init__({"cluster_name": "standby"})
        self._primary = primary

    def promote(self) -> None:
        assert self.execute("SELECT pg_promote()") == [(True,)]

    def _prepare(self) -> None:
        self.programs = self._primary.programs
        self._run_as_nobody()
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        self._run("pg_basebackup", "-D", "data", "--dbname", self._primary.admin_url, *options)


class PgBouncer(Server):
    """Transaction pooling in front of `postgres`, with at most `pool_size` server connections to a database."""

    def __init__(self, postgres: PostgresServer, *, pool_size: int) -> None:
        super().__init__("pgbouncer", ports=1)
        self._postgres, self._pool_size = postgres, pool_size

    def url_for(self, direct_url: str) -> str:
        return direct_url.replace(f":{self._postgres.port}/", f":{self.port}/")

    def _prepare(self) -> None:
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        if not program:
            raise NotInstalled("PgBouncer is neither on PATH nor in /usr/sbin (Debian: pgbouncer)")
        self._program = program
        self._run_as_nobody()
        (self.folder / "users.txt").write_text(f'"{self._postgres.username}" "{self._postgres.password}"\n')
        lines = [
            "[databases]",
            f"* = host={HOST} port={self._postgres.port}",
            "[pgbouncer]",
            f"listen_addr = {HOST}",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = scram-sha-256",
            "auth_file = users.txt",
            "pool_mode = transaction",
            f"default_pool_size = {self._pool_size}",
            "server_round_robin = 1",  # So that a client seldom gets the same server connection twice in a row.
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")

    def _command(self) -> list[str]:
        return [self._program, "pgbouncer.ini"]

    def _ready(self) -> bool:
        return _listening(self.port)


@contextmanager
def suspended(process: int) -> Iterator[None]:
    """Only for a process of a server that the test itself has started."""
    try:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGSTOP)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGCONT)


def _children_of(parent: int) -> list[int]:
    children = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{parent}\n" in status.read_text(errors="replace"):
                children.append(int(status.parent.name))
    return children


def _postgres_programs() -> Path:
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).resolve().parent
    # Debian keeps the server's programs off PATH, in a folder for each version.
    installed = [initdb.parent for initdb in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not installed:
        raise NotInstalled("PostgreSQL's server is neither on PATH nor under /usr/lib/postgresql (Debian: postgresql)")
    return max(installed, key=lambda folder: float(folder.parent.name))


def _claim_ports(count: int, until: ExitStack) -> int:
    """The first of `count` consecutive ports that stay ours while the server is down.

    They lie below the range from which the system gives ports to outgoing connections. Holding the UDP port of the
    same number keeps other test runs away, and leaves the TCP port free for the server.
    """
    for _ in range(100):
        # The system's source, because tests seed the shared one.
        first = random.SystemRandom().randrange(20_000, 32_000)
        with ExitStack() as claims:
            try:
                for port in range(first, first + count):
                    claims.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind((HOST, port))
                    with socket.socket() as trial:
                        trial.bind((HOST, port))
            except OSError:
                continue
            until.push(claims.pop_all())
            return first
    raise RuntimeError(f"found no {count} consecutive free ports on {HOST}")


def _listening(port: int) -> bool:
    with socket.socket() as connection:
        connection.settimeout(1)
        return connection.connect_ex((HOST, port)) == 0
