//! Real, private RabbitMQ nodes. `CAKE_RABBITMQ_PREFIX` chooses a conda-forge installation.

use crate::{Output, free_port, repo_root};
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use tempfile::TempDir;

/// A node on loopback ports of its own, where `guest` may do everything.
pub struct Broker {
    folder: PathBuf,
    port: u16,
    /// Ends the node when its stdin closes: on drop, and however this process ends.
    guard: Child,
}

/// A virtual host of the node that the tests of one process share.
pub struct Vhost {
    broker: &'static Broker,
    name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queue {
    pub name: String,
    /// Ready and unacknowledged.
    pub messages: u64,
    pub consumers: u64,
}

fn script(verb: &str, folder: &Path) -> Command {
    let mut command = Command::new(repo_root().join("tests/scripts/broker.sh"));
    command.arg(verb).arg(folder);
    command
}

impl Broker {
    pub fn start() -> Broker {
        Broker::start_with("", &[])
    }

    /// With further lines of `rabbitmq.conf`, which must put plugins' listeners on free ports.
    pub fn start_with(conf: &str, plugins: &[&str]) -> Broker {
        let broker = Broker::create(conf, plugins);
        broker.restart();
        broker
    }

    /// The three nodes of one cluster.
    pub fn start_cluster() -> [Broker; 3] {
        let nodes = [(); 3].map(|()| Broker::create("", &[]));
        nodes[0].restart();
        for node in &nodes[1..] {
            node.call("join", &[&nodes[0].folder.to_string_lossy()]);
            node.restart();
        }
        assert_eq!(
            nodes[0].eval("length(rabbit_nodes:all_running())."),
            "{ok, 3}"
        );
        nodes
    }

    fn create(conf: &str, plugins: &[&str]) -> Broker {
        let folder = TempDir::with_prefix("cake-broker-")
            .expect("a temporary folder")
            .keep();
        let guard = script("guard", &folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("tests/scripts/broker.sh");
        let broker = Broker {
            folder,
            port: free_port(),
            guard,
        };
        let [amqp, dist, epmd] =
            [broker.port, free_port(), free_port()].map(|port| port.to_string());
        broker.call("create", &[&amqp, &dist, &epmd, conf, &plugins.join(",")]);
        broker
    }

    /// An empty virtual host, for a test that does nothing to the node itself: starting one is slow.
    pub fn shared_vhost() -> Vhost {
        static SHARED: LazyLock<Broker> = LazyLock::new(Broker::start);
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed));
        SHARED.eval(&format!(
            r#"V = <<"{name}">>, All = <<".*">>, ok = rabbit_vhost:add(V, <<"tests">>),
            ok = rabbit_auth_backend_internal:set_permissions(<<"guest">>, V, All, All, All, <<"tests">>)."#
        ));
        Vhost {
            broker: &SHARED,
            name,
        }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Has no query, so that a test may add `?heartbeat=2`.
    pub fn url(&self) -> String {
        self.url_of("%2f")
    }

    /// A clean shutdown.
    pub fn stop(&self) {
        self.call("signal", &["TERM"]);
    }

    /// kill -9.
    pub fn kill(&self) {
        self.call("signal", &["KILL"]);
    }

    /// Starts the node again with its ports and data, stopping it cleanly first if it is running.
    pub fn restart(&self) {
        self.call("start", &[]);
    }

    /// Kills the node and deletes its data, so that it is empty after [`Broker::restart`].
    pub fn wipe(&self) {
        self.kill();
        fs::remove_dir_all(self.folder.join("data")).expect("the node's data");
    }

    pub fn freeze(&self) {
        self.call("signal", &["STOP"]);
    }

    pub fn thaw(&self) {
        self.call("signal", &["CONT"]);
    }

    /// Closes its clients' connections, as an operator may.
    pub fn close_connections(&self) {
        self.eval(r#"[catch rabbit_networking:close_connection(C, "by a test") || C <- rabbit_networking:local_connections()]."#);
    }

    /// Raises or clears the memory alarm, by moving its threshold.
    pub fn set_memory_alarm(&self, is_raised: bool) {
        let share = if is_raised { "0.000001" } else { "0.4" };
        self.eval(&format!(
            "vm_memory_monitor:set_vm_memory_high_watermark({share})."
        ));
    }

    /// Raises or clears the disk alarm, by moving its threshold.
    pub fn set_disk_alarm(&self, is_raised: bool) {
        let bytes: u64 = if is_raised { 1 << 60 } else { 50_000_000 };
        self.eval(&format!(
            "rabbit_disk_monitor:set_disk_free_limit({bytes})."
        ));
    }

    /// The output of `rabbitmqctl`, which must succeed. It takes about a second.
    pub fn ctl(&self, args: &[&str]) -> String {
        self.call("ctl", args)
    }

    /// Sorted by name, and cheap enough to poll.
    pub fn queues(&self) -> Vec<Queue> {
        self.queues_of("/")
    }

    fn url_of(&self, vhost: &str) -> String {
        format!("amqp://guest:guest@127.0.0.1:{}/{vhost}", self.port)
    }

    fn queues_of(&self, vhost: &str) -> Vec<Queue> {
        let printed = self.eval(&format!(
            r#"Rows = rabbit_amqqueue:info_all(<<"{vhost}">>, [name, messages, consumers]),
            Count = fun(Key, Row) -> case proplists:get_value(Key, Row) of N when is_integer(N) -> N; _ -> 0 end end,
            lists:flatten([io_lib:format("|~b ~b ~s|", [Count(messages, Row), Count(consumers, Row),
                element(4, proplists:get_value(name, Row))]) || Row <- Rows])."#
        ));
        let parse = |row: &str| {
            let mut words = row.splitn(3, ' ');
            Some(Queue {
                messages: words.next()?.parse().ok()?,
                consumers: words.next()?.parse().ok()?,
                name: words.next()?.to_owned(),
            })
        };
        let rows = printed.split('|').skip(1).step_by(2);
        let mut queues: Vec<_> = rows.map(|row| parse(row).expect(row)).collect();
        queues.sort_by(|a, b| a.name.cmp(&b.name));
        queues
    }

    fn eval(&self, erlang: &str) -> String {
        let printed = self.call("eval", &[erlang]);
        assert!(printed.starts_with("{ok,"), "the node answered {printed}");
        printed.trim_end().to_owned()
    }

    fn call(&self, verb: &str, args: &[&str]) -> String {
        Output::of(script(verb, &self.folder).args(args)).success()
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        // This closes the guard's stdin first.
        let _ = self.guard.wait();
    }
}

impl Vhost {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn url(&self) -> String {
        self.broker.url_of(&self.name)
    }

    pub fn queues(&self) -> Vec<Queue> {
        self.broker.queues_of(&self.name)
    }
}
