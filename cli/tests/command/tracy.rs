//! A stand-in for the Tracy profiler, on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const PROTOCOL: u32 = 83;
/// The bytes of the welcome message, and of the one that an on-demand client sends after it.
const WELCOME: usize = 1170 + 16;
/// The longest record of a stream, and how far back its LZ4 matches reach.
const FRAME: usize = 256 * 1024;
const WINDOW: usize = 64 * 1024;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn tracy_receives_the_zones_of_the_frame() {
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut command = Command::new(env!("CARGO_BIN_EXE_populace"));
    command
        .args([
            "run",
            "guard-post",
            "--seconds",
            "1000000",
            "--threads",
            "2",
        ])
        .env("TRACY_PORT", port.to_string());
    let _running = Running(command.stdout(Stdio::null()).spawn().unwrap());
    let connect = |_| {
        TcpStream::connect(("127.0.0.1", port))
            .inspect_err(|_| std::thread::sleep(Duration::from_millis(50)))
            .ok()
    };
    let mut stream = (0..600).find_map(connect).expect("the client listens");
    stream
        .set_read_timeout(Some(Duration::from_secs(30)))
        .unwrap();
    stream
        .write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat())
        .unwrap();
    let mut read = |count: usize| {
        let mut bytes = vec![0; count];
        stream.read_exact(&mut bytes).map(|()| bytes).unwrap()
    };
    assert_eq!(read(1 + WELCOME)[0], 1, "the handshake is welcomed");

    let phases = [
        "World::step",
        "Input",
        "Presence",
        "Sense",
        "Facts",
        "Decide",
        "Act",
        "Resolve",
        "Move",
        "Deferred work",
        "Output",
    ];
    let mut missing: Vec<_> = phases
        .into_iter()
        .chain(["sense", "decide", "lead", "meta waves"])
        .collect();
    let mut received = Vec::new();
    while !missing.is_empty() {
        assert!(received.len() < 50 << 20, "no zone is called {missing:?}");
        let length = u32::from_le_bytes(read(4).try_into().unwrap());
        let earlier = &received[received.len().saturating_sub(WINDOW)..];
        let record =
            lz4_flex::block::decompress_with_dict(&read(length as usize), FRAME, earlier).unwrap();
        // A zone's function and its file follow each other, each with a zero after it.
        let has = |name: &str, file: &str| {
            let wanted = format!("{name}\0{file}");
            record
                .windows(wanted.len())
                .any(|window| window == wanted.as_bytes())
        };
        missing.retain(|name| !has(name, "engine") && !has(name, "core"));
        received.extend(record);
    }
}
