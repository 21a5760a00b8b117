//! S3 and HTTP remotes, against servers that each test starts on loopback.

use crate::remotes::{serves_everything, shards_meet};
use crate::samples::ARITHMETIC;
use crate::sandbox::{Ran, Sandbox, has_program};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

const KEY: &str = "key-3f9a";
const SECRET: &str = "secret-71c4";

/// `rclone serve`, which stops when this is dropped.
struct Server {
    child: Child,
    url: String,
}

impl Server {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Server {
        std::fs::create_dir_all(sandbox.path("served/bucket")).unwrap();
        let log = format!("{}.log", arguments[0]);
        let mut command = sandbox.program("rclone");
        command.arg("serve").args(arguments).args(["served", "--addr", "127.0.0.1:0", "--config", ""]);
        command.stdout(Stdio::null()).stderr(std::fs::File::create(sandbox.path(&log)).unwrap());
        let (mut server, start) = (Server { child: command.spawn().unwrap(), url: String::new() }, Instant::now());
        loop {
            let text = String::from_utf8(sandbox.read(&log)).unwrap();
            if let Some((port, _)) = text.split_once("http://127.0.0.1:").and_then(|(_, rest)| rest.split_once('/')) {
                server.url = format!("http://127.0.0.1:{port}");
                return server;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "rclone did not start: {text}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn s3(sandbox: &Sandbox) -> Server {
        Server::start(sandbox, &["s3", "--auth-key", &format!("{KEY},{SECRET}")])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Runs with every address that the S3 client knows set to this one, whatever goes wrong.
fn run_at(sandbox: &Sandbox, url: &str, variables: &[(&str, &str)], line: &str) -> Ran {
    let addresses = [("AWS_ENDPOINT", url), ("AWS_METADATA_ENDPOINT", url)];
    let ran = Ran::of(sandbox.command(line).envs(addresses).envs(variables.iter().copied()));
    assert!([KEY, SECRET].iter().all(|secret| !ran.out.contains(secret) && !ran.err.contains(secret)), "{ran:?}");
    ran
}

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", KEY), ("AWS_SECRET_ACCESS_KEY", SECRET)];

fn checked() -> Sandbox {
    let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
    sandbox.run("check a.disp").exits(0);
    sandbox
}

#[test]
fn s3_serves_every_verdict() {
    if has_program("rclone") {
        let sandbox = checked();
        let server = Server::s3(&sandbox);
        let run = |line: &str| run_at(&sandbox, &server.url, &KEYS, line);
        run("push s3://bucket/team/proofs").exits(0).prints("pushed 4 certificates");
        run("push s3://bucket/team/proofs").exits(0).prints("pushed 0 certificates");
        serves_everything(run, "s3://bucket/team/proofs");
        shards_meet(&sandbox, run, "s3://bucket/shards");
        let wrong = [KEYS[0], ("AWS_SECRET_ACCESS_KEY", "wrong")];
        run_at(&sandbox, &server.url, &wrong, "pull s3://bucket/team/proofs").exits(2).says("SignatureDoesNotMatch");
        Ran::of(sandbox.program("grep").args(["-r", SECRET, ".treecert", "asker", "puller", "served"])).exits(1);
    }
}

#[test]
fn http_serves_every_verdict_and_takes_no_push() {
    if has_program("rclone") {
        let sandbox = checked();
        sandbox.run("push served/proofs").exits(0);
        let server = Server::start(&sandbox, &["http"]);
        serves_everything(|line| sandbox.run(line), &format!("{}/proofs", server.url));
        sandbox.run(&format!("push {}/proofs", server.url)).exits(2).says("read-only");
        sandbox.run(&format!("pull {}/other", server.url)).exits(2).says("v1/catalog");
    }
}

/// A server that gives this answer to each request, or with none hangs up.
fn stub(answer: fn(&str) -> String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let request = Vec::from_iter(lines).join(" ");
            let _ = stream.write_all(answer(&request).as_bytes());
        }
    });
    address
}

#[test]
fn a_failing_server_is_one_warning_for_check_an_error_for_transfers_and_sees_no_secret_shown() {
    let quoting =
        |request: &str| format!("HTTP/1.1 400 Bad Request\r\ncontent-length: {}\r\n\r\n{request}", request.len());
    for address in [stub(|_| String::new()), stub(quoting)] {
        let sandbox = Sandbox::with(&[("a.disp", ARITHMETIC)]);
        let run = |line: &str| run_at(&sandbox, &format!("http://{address}"), &KEYS, line);
        for (store, remote) in
            [("a", "s3://bucket".into()), ("b", format!("http://{KEY}:{SECRET}@{address}/x?token={SECRET}"))]
        {
            let ran = run(&format!("check a.disp --store {store} --remote {remote}")).exits(0).prints("4 searched");
            assert!(
                ran.err.starts_with("warning: cannot use the remote") && ran.err.lines().count() == 1,
                "{}",
                ran.err
            );
            run(&format!("pull {remote}")).exits(2).says("cannot use the remote");
        }
        run("push s3://bucket --store a").exits(2).says("cannot use the remote s3://bucket");
    }
}

#[test]
fn s3_with_no_credentials_asks_nobody() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    for variables in [&[][..], &KEYS[..1], &[("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", "")]] {
        run_at(&Sandbox::with(&[]), &url, variables, "pull s3://bucket").exits(2).says("no credentials");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
