use crate::rig::{Rig, assert_clean};
use cake_tests::{Broker, Output, PATIENCE, Sandbox, Signal, free_port, wait_until};

const PASSWORD: &str = "hunter2";

fn assert_both_are_refused(url: &str, cause: &str) {
    let sandbox = Sandbox::new();
    let worker = sandbox.worker(url, &["--log-level", "debug"]);
    for output in [
        sandbox.run(&["submit", "--broker", url]),
        worker.finish(PATIENCE),
    ] {
        assert_eq!(output.code, 3, "{}", output.stderr);
        assert!(
            output.stderr.contains(cause) && !output.stderr.contains(PASSWORD),
            "{}",
            output.stderr
        );
    }
    assert_eq!(sandbox.json(&["runs"])["runs"], serde_json::json!([]));
}

#[test]
fn a_wrong_password_or_vhost_ends_both_programs() {
    let url = Broker::shared_vhost().url();
    assert_both_are_refused(
        &url.replace(":guest@", &format!(":{PASSWORD}@")),
        "password was refused",
    );
    assert_both_are_refused(&format!("{url}-missing"), "vhost was refused");
}

#[test]
fn an_unreachable_broker_ends_the_coordinator_but_not_the_worker() {
    let (sandbox, url) = (
        Sandbox::new(),
        format!("amqp://ann:{PASSWORD}@127.0.0.1:{}", free_port()),
    );
    let refused = sandbox.run(&["submit", "--broker", &url]);
    assert_eq!(refused.code, 3);
    assert!(
        refused.stderr.contains("Connection refused"),
        "{}",
        refused.stderr
    );
    let worker = sandbox.worker(&url, &[]);
    wait_until("three attempts", PATIENCE, || {
        worker.stderr().matches("Connection refused").count() >= 3
    });
    worker.signal(Signal::TERM);
    assert_eq!(worker.wait(PATIENCE), 0);
    let misplaced = sandbox.run(&["submit", &url]);
    assert_eq!(misplaced.code, 2);
    let help = Output::of(
        sandbox
            .command(cake_tests::binary("worker"))
            .env("CAKE_BROKER", &url)
            .arg("--help"),
    );
    for text in [
        refused.stderr,
        worker.stderr(),
        misplaced.stderr,
        help.stdout,
    ] {
        assert!(!text.contains(PASSWORD), "{text}");
    }
}

#[test]
fn tls_works_with_a_private_ca_and_only_with_it() {
    let (keys, port) = (Sandbox::new(), free_port());
    let new_key = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
    for rest in [
        "-subj /CN=ca -keyout ca.key -out ca.pem",
        "-subj /CN=broker -keyout broker.key -out broker.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        Output::of(
            keys.command("openssl")
                .args(new_key.split(' '))
                .args(rest.split_whitespace()),
        )
        .success();
    }
    let folder = keys.path().display();
    let conf = format!(
        "listeners.ssl.1 = 127.0.0.1:{port}\nssl_options.cacertfile = {folder}/ca.pem\nssl_options.certfile = {folder}/broker.pem\n\
         ssl_options.keyfile = {folder}/broker.key\nssl_options.verify = verify_none\ndefault_user = ann\ndefault_pass = {PASSWORD}"
    );
    let _broker = Broker::start_with(&conf, &[]);
    let rig = Rig::new(format!("amqps://ann:{PASSWORD}@127.0.0.1:{port}"));
    assert_both_are_refused(&rig.url, "certificate was refused");

    let authority = ["--broker-ca", &format!("{folder}/ca.pem")];
    let worker = rig.sandbox.worker(&rig.url, &authority);
    let output = rig.submit(&authority).finish(PATIENCE);
    let store = String::from_utf8_lossy(&std::fs::read(rig.sandbox.db()).unwrap()).into_owned();
    assert!(
        [&output.stdout, &output.stderr, &worker.stderr(), &store]
            .iter()
            .all(|text| !text.contains(PASSWORD))
    );
    assert_clean(output.json());
}
