//! A team's cache, on a server that the test starts.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use super::{Link, Mock, Project};

const TOKEN: &str = "s3cr3t-w0rd";

#[derive(Default)]
struct State {
    files: BTreeMap<String, Vec<u8>>,
    /// The method and the authorization of each request.
    requests: Vec<(String, String)>,
    /// If set, the answer to every request.
    status: Option<u16>,
    /// The method whose requests get no answer.
    hangs_on: &'static str,
    unanswered: Vec<TcpStream>,
}

struct Server {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, state) =
            (format!("http://{}/team", listener.local_addr().unwrap()), Arc::default());
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            listener.incoming().for_each(|stream| answer(stream.unwrap(), &shared))
        });
        Self { url, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn link(&self, project: &Project, options: &str) -> Link {
        let mut command = project.command(options, "--tool ocloc");
        project.finish(
            command
                .env("KERF_REMOTE_CACHE", &self.url)
                .env("KERF_REMOTE_TOKEN", format!("{TOKEN}\r\n")),
        )
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let mut reader = BufReader::new(&stream);
    let head = Vec::from_iter(
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
    );
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let mut body = vec![0; header("content-length: ").parse().unwrap_or(0)];
    let (Some(first), Ok(())) = (head.first(), reader.read_exact(&mut body)) else { return };
    let [method, path, _] = Vec::from_iter(first.split(' '))[..] else { panic!("{first}") };
    let mut state = state.lock().unwrap();
    state.requests.push((method.into(), header("authorization: ").into()));
    let (status, body) = match (state.status, method) {
        _ if state.hangs_on == method => return state.unanswered.push(stream),
        (Some(status), _) => (status, Vec::new()),
        (None, "PUT") => (201, state.files.insert(path.into(), body).unwrap_or_default()),
        (None, _) => state.files.get(path).map_or((404, Vec::new()), |file| (200, file.clone())),
    };
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\nlocation: /other\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    _ = stream.write_all(&[head.as_bytes(), &body].concat());
}

/// Its device compiler opens a library, of which a new machine knows nothing.
fn machine() -> Project {
    let project = Project::new("one two");
    project.install("lib/libigc.so.2", Mock::Library);
    project
}

#[test]
fn a_new_machine_runs_no_job() {
    let (server, first, second) = (Server::start(), machine(), machine());
    let made = server.link(&first, "");
    let fetched = server.link(&second, "");
    assert_eq!((made.runs_of("ocloc"), fetched.runs_of("ocloc"), &*fetched.printed), (2, 0, ""));
    assert_eq!(fetched.program, made.program);
    assert!(server.state().requests.iter().all(|request| request.1 == format!("Bearer {TOKEN}")));
    assert!(
        second
            .finish(&mut second.kerf("cache stats"))
            .printed
            .contains("  2      from the remote cache\n")
    );

    server.state().requests.clear();
    assert_eq!((server.link(&second, "").log.len(), server.state().requests.len()), (0, 0));

    let other = machine();
    other.install("lib/libigc.so.2", Mock::OtherLibrary);
    assert_eq!(server.link(&other, "").runs_of("ocloc"), 2);
}

#[test]
fn entries_that_are_damaged_or_swapped_are_misses() {
    let server = Server::start();
    let expected = server.link(&machine(), "").program;
    let spoilers: [fn(&mut Vec<Vec<u8>>); 2] = [
        |files| files.rotate_left(1),
        |files| files.iter_mut().for_each(|file| *file.last_mut().unwrap() ^= 1),
    ];
    for spoil in spoilers {
        let (names, mut files): (Vec<_>, _) =
            std::mem::take(&mut server.state().files).into_iter().unzip();
        spoil(&mut files);
        server.state().files = names.into_iter().zip(files).collect();
        let link = server.link(&machine(), "");
        assert_eq!((link.runs_of("ocloc"), &link.program), (2, &expected));
    }
}

#[test]
fn a_read_only_link_sends_nothing() {
    let server = Server::start();
    assert_eq!(server.link(&machine(), "--remote-read-only").runs_of("ocloc"), 2);
    assert_eq!(
        Vec::from_iter(server.state().requests.iter().map(|request| &*request.0)),
        ["GET"; 3]
    );
}

#[test]
fn a_server_that_hangs_is_waited_for_once() {
    let (server, project) = (Server::start(), machine());
    server.state().hangs_on = "GET";
    let link = server.link(&project, "");
    assert_eq!(
        (link.status, &*link.printed),
        (Some(0), "kerf run: warning: the remote cache cannot be read: it is too slow\n")
    );
    project.write("in.ll", super::kernels("three"));
    assert_eq!((server.link(&project, "").runs_of("ocloc"), server.state().requests.len()), (1, 1));
}

#[test]
fn a_server_that_takes_no_upload_is_still_read() {
    let (server, project) = (Server::start(), machine());
    server.state().hangs_on = "PUT";
    assert!(server.link(&project, "").printed.contains("cannot be written: it is too slow"));
    server.state().requests.clear();
    project.write("in.ll", super::kernels("three"));
    server.link(&project, "");
    assert_eq!(
        Vec::from_iter(server.state().requests.iter().map(|request| &*request.0)),
        ["GET"; 2]
    );
}

#[test]
fn an_entry_can_be_large() {
    let server = Server::start();
    let [made, fetched] = [machine(), machine()].map(|project| {
        project.write(
            "in.ll",
            format!("{}module asm \"{}\"", super::kernels("k"), "x".repeat(2_500_000)),
        );
        server.link(&project, "")
    });
    assert!(fetched.log.is_empty() && fetched.program == made.program, "{}", fetched.printed);
}

#[test]
fn a_refusal_or_a_redirect_is_one_warning() {
    for status in [401, 302, 500] {
        let server = Server::start();
        server.state().status = Some(status);
        let link = server.link(&machine(), "");
        assert_eq!(
            (link.status, link.printed.lines().count(), server.state().requests.len()),
            (Some(0), 1, 1)
        );
        assert!(link.printed.contains(&format!("it answers GET with {status}")), "{link:?}");
    }
}

#[test]
fn no_secret_reaches_a_message_a_file_or_a_job() {
    let (server, project) = (Server::start(), machine());
    project.script("bin/ld", "env > app");
    for url in [&*server.url, "http://me:s3cr3t@127.0.0.1:1/", "s3cr3t://"] {
        let mut command = project.command("--explain --timings --trace trace.json", "");
        let link =
            project.finish(command.env("KERF_REMOTE_CACHE", url).env("KERF_REMOTE_TOKEN", TOKEN));
        assert!(
            link.program.contains("TMPDIR") && !format!("{link:?}").contains("s3cr3t"),
            "{link:?}"
        );
        let search = project.0.command("grep", "-r s3cr3t cache trace.json").status();
        assert_eq!(search.unwrap().code(), Some(1));
        fs::remove_dir_all(project.0.path("cache")).unwrap();
    }
}
